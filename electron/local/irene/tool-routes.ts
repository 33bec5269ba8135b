import { Hono } from 'hono';
import { toolsOf } from '../../agents/tools.ts';
import type { AgentRunner } from './converse.ts';
import type { Permissions } from './permissions.ts';
import { approvalFilterSchema, checked, requireOwner } from './requests.ts';

export function toolRoutes(permissions: Permissions, { chooseAgent }: AgentRunner): Hono {
  return new Hono()
    .get('/tools', async (context) => {
      const tools = toolsOf(await chooseAgent()).map(({ name, description, asks = false }) => ({
        name,
        description,
        gated: asks && !permissions.isAllowed(name),
      }));
      return context.json({ tools });
    })

    .delete('/tools/:name/allowance', (context) => {
      requireOwner(context);
      permissions.revoke(context.req.param('name'));
      return context.json({ ok: true });
    })

    .get('/approvals', (context) => {
      requireOwner(context);
      const status = checked(context.req.query('status') || undefined, approvalFilterSchema);
      return context.json({ approvals: permissions.listParked(status) });
    });
}
