import { randomUUID } from 'node:crypto';
import { relative } from 'node:path';
import { uniq } from 'es-toolkit';
import { z } from 'zod';
import type { ToolCall } from '#shared/conversation/events.ts';
import { isWithin, realPathOf } from '../../../storage/paths.ts';
import { isProtectedName, whyNeverGranted } from '../../confinement/grants.ts';
import { canRead, canWrite } from '../../confinement/reach.ts';
import type { Grant, Permission, PermissionRequest, Steer } from '../../turn.ts';
import type { AgentLink, Installation } from '../driver.ts';
import { callOf, commandCall, pathsOf, type ToolItem } from './items.ts';
import type { Rpc } from './rpc.ts';
import type { CodexRequest } from './sandbox.ts';
import { hasCommandRules } from './user-config.ts';

const paths = z.array(z.string()).nullish();
const entrySchema = z.object({ path: z.object({ type: z.string(), path: z.string().optional() }), access: z.string() });
/** Strict, so that a kind of permission which a later version adds is not granted unseen. */
const permissionsSchema = z.strictObject({
  network: z.strictObject({ enabled: z.boolean().nullish() }).nullish(),
  fileSystem: z.strictObject({ read: paths, write: paths, entries: z.array(entrySchema).nullish() }).nullish(),
});
const asked = { itemId: z.string(), reason: z.string().nullish() };
const commandSchema = z.object({
  ...asked,
  command: z.string().nullish(),
  cwd: z.string().nullish(),
  additionalPermissions: z.unknown().optional(),
  networkApprovalContext: z.object({ host: z.string() }).nullish(),
});
const questionSchema = z.object({
  id: z.string(),
  question: z.string(),
  options: z.array(z.object({ label: z.string() })).nullish(),
});
const elicitationSchema = z.object({
  serverName: z.string(),
  message: z.string().catch(''),
  _meta: z.object({ codex_approval_kind: z.string() }).nullish().catch(undefined),
});

/**
 * Codex gives a command that one of the user's rules allows whatever it asks for, with no question.
 * So where there are rules, it has to ask through a tool of its own, whose grant lasts for the turn.
 */
export function approvalFeatures(installation: Installation): Record<string, boolean> {
  const hasRules = hasCommandRules(installation);
  return {
    exec_permission_approvals: !hasRules,
    request_permissions_tool: hasRules,
    default_mode_request_user_input: true,
  };
}

/** Puts Codex's requests to the user. What would open home, or leave the sandbox, is declined unasked. */
export function answerRequests(
  rpc: Rpc,
  link: AgentLink,
  { folder, confinement, canConfine }: CodexRequest,
  running: Map<string, ToolItem>,
  steer: Steer,
): void {
  async function grantToWrite(wanted: string[]): Promise<Grant | undefined> {
    const refusals = await Promise.all(wanted.map((path) => whyNeverGranted(path, confinement)));
    const write = uniq(await Promise.all(wanted.map(realPathOf)));
    // In the folder, only what is read only needs asking for.
    const isClosed =
      refusals.some(Boolean) || write.some((path) => isWithin(path, folder) && !canWrite(path, confinement));
    return isClosed ? undefined : { write };
  }

  async function grantOf(permissions: unknown): Promise<Grant | undefined> {
    const { network, fileSystem } = permissionsSchema.safeParse(permissions).data ?? {};
    const entries = fileSystem?.entries ?? [];
    if (entries.some(({ path }) => path.type !== 'path')) return undefined;
    const listed = (access: 'read' | 'write'): string[] => [
      ...(fileSystem?.[access] ?? []),
      ...entries.filter((entry) => entry.access === access).map(({ path }) => path.path ?? ''),
    ];
    const reads = await Promise.all(listed('read').map(realPathOf));
    const opensHidden = (path: string): boolean =>
      !canRead(path, confinement) || confinement.hidden.some((each) => isWithin(each, path));
    const { write } = (await grantToWrite(listed('write'))) ?? {};
    if (!write || reads.some(opensHidden) || (write.length === 0 && !network?.enabled)) return undefined;
    return { ...(write.length > 0 && { write }), ...(network?.enabled && { host: '*' }) };
  }

  async function ask(request: PermissionRequest): Promise<Permission> {
    const permission = await link.ask(request);
    // Codex's answers have no place for a reason.
    if (!permission.allow) await steer({ text: `That request was denied: ${permission.reason}` }).catch(() => false);
    return permission;
  }

  async function isAllowed(call: ToolCall, grant: Grant | undefined): Promise<boolean> {
    if (!grant) link.report.denyCall(call);
    return grant !== undefined && (await ask({ call, grant })).allow;
  }

  const decide = async (call: ToolCall, grant: Grant | undefined): Promise<object> => ({
    decision: (await isAllowed(call, grant)) ? 'accept' : 'decline',
  });

  rpc.on('item/commandExecution/requestApproval', commandSchema, async (request) => {
    const { itemId, command, cwd, reason, additionalPermissions, networkApprovalContext: proxied } = request;
    const call = { ...commandCall(itemId, command ?? ''), title: reason ?? undefined };
    if (cwd && cwd !== folder) call.input.cwd = cwd;
    if (!canConfine) return decide(call, { unconfined: true });
    return decide(
      call,
      proxied && !additionalPermissions ? { host: proxied.host } : await grantOf(additionalPermissions),
    );
  });

  rpc.on('item/fileChange/requestApproval', z.object(asked), async ({ itemId }) => {
    const item = running.get(itemId);
    if (item?.type !== 'fileChange') return { decision: 'decline' };
    const changed = await Promise.all(pathsOf(item.changes).map(realPathOf));
    const beyond = changed.filter((path) => !canWrite(path, confinement));
    if (beyond.length > 0) return decide(callOf(item), await grantToWrite(beyond));
    // With a sandbox, this is a request to try again outside it.
    const isPlainEdit = !canConfine && changed.every((path) => !isProtectedName(relative(folder, path)));
    return isPlainEdit ? { decision: 'accept' } : decide(callOf(item), undefined);
  });

  rpc.on('item/permissions/requestApproval', z.object({ ...asked, permissions: z.unknown() }), async (request) => {
    const grant = await grantOf(request.permissions);
    const input = { path: grant?.write?.join(', '), reason: request.reason, lasts: 'until this turn ends' };
    const isGranted = await isAllowed({ id: request.itemId, name: 'request_permissions', input }, grant);
    return { permissions: isGranted ? request.permissions : {}, scope: 'turn' };
  });

  rpc.on('item/tool/requestUserInput', z.object({ ...asked, questions: z.array(questionSchema) }), async (request) => {
    const questions = request.questions.map(({ question, options }) => ({
      question,
      choices: options?.map(({ label }) => label) ?? [],
    }));
    const permission = await ask({
      call: { id: request.itemId, name: 'request_user_input', input: { questions } },
      questions,
    });
    const answers = permission.allow ? (permission.answers ?? []) : [];
    const entries = request.questions
      .slice(0, answers.length)
      .map(({ id }, index) => [id, { answers: [answers[index]] }]);
    return { answers: Object.fromEntries(entries) };
  });

  rpc.on('mcpServer/elicitation/request', elicitationSchema, async ({ serverName, message, _meta }) => {
    const calls = [...running.values()].filter((item) => item.type === 'mcpToolCall' && item.server === serverName);
    const [item] = calls;
    const call = item && calls.length === 1 ? callOf(item) : { id: randomUUID(), name: serverName, input: { message } };
    // A server's own forms cannot be shown.
    const grant = _meta?.codex_approval_kind === 'mcp_tool_call' ? { unconfined: true } : undefined;
    return (await isAllowed(call, grant)) ? { action: 'accept', content: {} } : { action: 'decline', content: null };
  });
}
