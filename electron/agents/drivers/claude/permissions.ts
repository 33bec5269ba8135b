import { z } from 'zod';
import type { ToolCall } from '#shared/conversation/events.ts';
import { messageOf } from '#shared/result.ts';
import type { Permission } from '../../turn.ts';
import type { AgentLink } from '../driver.ts';
import { type Ruling, ruleOn, type Situation } from './level.ts';
import type { Request } from './protocol.ts';
import { describeCall } from './tool-calls.ts';
import type { WriteGrants } from './write-grants.ts';

/** A question waits far less than this. */
const HOOK_TIMEOUT_SECONDS = 24 * 3600;

/** The app is asked before every call, whatever Claude Code's own rules would allow. */
export const BEFORE_CALLS = [{ hookCallbackIds: ['before'], timeout: HOOK_TIMEOUT_SECONDS }];

const questionsSchema = z.array(
  z.object({ question: z.string(), options: z.array(z.object({ label: z.string() })).catch([]) }),
);

export interface Permissions {
  /** Gives the response to one of Claude Code's requests. */
  answer(id: string, request: Request, withdrawn: AbortSignal): Promise<object>;
  /** The call has ended. With no id, they all have. */
  end(id?: string): void;
}

export function createPermissions(link: AgentLink, situation: Situation, grants: WriteGrants): Permissions {
  /** The calls that were allowed, and have not ended. */
  const underWay = new Map<string, { call: ToolCall; wasAsked: boolean }>();

  function refuse(call: ToolCall, reason: string): Permission {
    link.report.denyCall(call);
    return { allow: false, reason };
  }

  /** `isDoubted` is for a call that Claude Code itself would ask about, as for one of the user's `ask` rules. */
  async function decide(call: ToolCall, withdrawn: AbortSignal, isDoubted = false): Promise<Permission | undefined> {
    const ruling = await ruleOn(call, situation).catch((thrown): Ruling => ({ refusal: messageOf(thrown) }));
    if (!ruling) return undefined;
    const { refusal, grant, isChange, opens = [] } = ruling;
    if (refusal) return refuse(call, refusal);
    const earlier = underWay.get(call.id);
    if (earlier?.wasAsked && JSON.stringify(earlier.call.input) === JSON.stringify(call.input)) return { allow: true };
    const wasAsked = Boolean(grant || isDoubted || (isChange && situation.asksBeforeChanges));
    const permission: Permission = wasAsked ? await link.ask({ call, grant }, withdrawn) : { allow: true };
    if (!permission.allow || withdrawn.aborted) return permission;
    underWay.set(call.id, { call, wasAsked });
    if (call.name !== 'Bash' || earlier) return permission;
    return grants.begin(call.id, opens).then(
      () => permission,
      (thrown) => refuse(call, `The sandbox could not be changed: ${messageOf(thrown)}`),
    );
  }

  async function answerHook(id: string, { input }: Request<'hook_callback'>, withdrawn: AbortSignal): Promise<object> {
    const hookEventName = input.hook_event_name;
    situation.results = input.transcript_path?.replace(/\.jsonl$/, '');
    situation.cwd = input.cwd;
    const permission = await decide(
      describeCall(input.tool_use_id ?? id, input.tool_name, input.tool_input),
      withdrawn,
    );
    if (!permission) return {};
    const decision = permission.allow
      ? { permissionDecision: 'allow' }
      : { permissionDecision: 'deny', permissionDecisionReason: permission.reason };
    return { hookSpecificOutput: { hookEventName, ...decision } };
  }

  /** The request does not say which command waits for the host. */
  function askForHost({ id, input }: ToolCall, withdrawn: AbortSignal): Promise<Permission> {
    const host = String(input.host);
    const commands = [...underWay.values()]
      .filter(({ call }) => call.name === 'Bash')
      .map(({ call }) => call.input.command);
    const shown = commands.length > 0 ? { host, command: commands.join('\n') } : { host, url: host };
    return link.ask({ call: { id, name: 'Network', kind: 'fetch', input: shown }, grant: { host } }, withdrawn);
  }

  async function answerQuestion(id: string, request: Request<'can_use_tool'>, withdrawn: AbortSignal): Promise<object> {
    const call = describeCall(request.tool_use_id ?? id, request.tool_name, request.input);
    const questions = (
      call.name === 'AskUserQuestion' ? questionsSchema.safeParse(call.input.questions).data : undefined
    )?.map(({ question, options }) => ({ question, choices: options.map(({ label }) => label) }));
    const permission =
      call.name === 'SandboxNetworkAccess'
        ? await askForHost({ ...call, id }, withdrawn)
        : ((await decide(call, withdrawn, Boolean(request.decision_reason_type))) ??
          (await link.ask({ call, questions }, withdrawn)));
    if (!permission.allow) return { behavior: 'deny', message: permission.reason };
    const answers = questions?.map(({ question }, index) => [question, permission.answers?.[index] ?? '']);
    return {
      behavior: 'allow',
      updatedInput: { ...call.input, ...(answers && { answers: Object.fromEntries(answers) }) },
    };
  }

  return {
    answer: (id, request, withdrawn) =>
      request.subtype === 'hook_callback' ? answerHook(id, request, withdrawn) : answerQuestion(id, request, withdrawn),
    end(id) {
      if (id) underWay.delete(id);
      else underWay.clear();
      grants.end(id);
    },
  };
}
