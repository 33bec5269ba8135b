import { Hono } from 'hono';
import { toolsOf } from '../../agents/tools.ts';
import type { AgentService } from './agent-service.ts';
import type { Permissions } from './permissions.ts';
import { approvalFilterSchema, checked, refuse, requireOwner } from './requests.ts';

export function toolRoutes(permissions: Permissions, { chooseAgent }: AgentService): Hono {
  return new Hono()
    .get('/tools', async (context) => {
      const tools = toolsOf(await chooseAgent()).map(({ name, description, asks = false }) => ({
        name,
        description,
        gated: asks && !permissions.isAllowed(name),
      }));
      return context.json({ tools });
    })

    .get('/allowances', (context) => {
      requireOwner(context);
      return context.json({ allowances: permissions.listAllowed() });
    })

    .delete('/allowances', (context) => {
      requireOwner(context);
      const tool = context.req.query('tool')?.trim();
      const revoked = permissions.revoke(tool);
      if (tool !== undefined && revoked === 0) refuse(404, `"${tool}" is not allowed anywhere. See GET /allowances.`);
      return context.json({ ok: true });
    })

    .get('/approvals', (context) => {
      requireOwner(context);
      const status = checked(context.req.query('status') || undefined, approvalFilterSchema);
      return context.json({ approvals: permissions.listParked(status) });
    });
}
