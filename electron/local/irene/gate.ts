import { z } from 'zod';
import type { ToolCall } from '#shared/agents/events.ts';
import type { ResumeRequest, TurnRequest } from '#shared/irene/wire.ts';
import { resolveInside } from '../../agents/inside-folder.ts';
import type { Approval } from '../../agents/turn.ts';
import type { LiveTurn } from './live-turn.ts';
import type { Permissions } from './permissions.ts';

/** The input of Claude Code's tool for asking the user. */
const questionsSchema = z.object({
  questions: z
    .array(z.object({ question: z.string(), options: z.array(z.object({ label: z.string() })).catch([]) }))
    .min(1),
});
type Questions = z.infer<typeof questionsSchema>['questions'];

export interface GateOptions {
  live: LiveTurn;
  /** The session's own. */
  folder: string;
  request: TurnRequest;
  permissions: Permissions;
  /** Given for `/run`, where nobody can be asked: a call that would pause is parked for the owner. */
  onParked?(call: ToolCall): void;
}

/** Resolves when `/resume` is called, and never if the turn is stopped first. */
function pause(live: LiveTurn, call: ToolCall, questions: Questions | undefined): Promise<ResumeRequest> {
  const asked = questions && {
    question: questions.map(({ question }) => question).join('\n'),
    options: questions.length === 1 ? questions[0]?.options.map(({ label }) => label) : [],
  };
  const state = { session_id: live.sessionId, tool_call_id: call.id, name: call.name, args: call.input, ...asked };
  return new Promise((resolve) => {
    live.emit('paused', state);
    live.pauses.set(call.id, {
      state,
      decide(request) {
        const { tool_call_id, decision, note, reason, payload } = request;
        live.emit('resumed', { tool_call_id, decision, note, reason, payload });
        live.pauses.delete(call.id);
        resolve(request);
      },
    });
  });
}

function approvalFor(decided: ResumeRequest, call: ToolCall, questions: Questions | undefined): Approval {
  const { decision, note, reason, payload } = decided;
  if (decision === 'deny') return { allow: false, reason: reason?.trim() || 'The user said no.' };
  if (decision !== 'answer') return { allow: true, note };
  const answer = typeof payload?.answer === 'string' ? payload.answer : JSON.stringify(payload);
  if (!questions) return { allow: false, reason: `The user answered instead: ${answer}` };
  const answers = Object.fromEntries(questions.map(({ question }) => [question, answer]));
  return { allow: true, input: { ...call.input, answers } };
}

async function leavesFolder({ input }: ToolCall, folder: string): Promise<boolean> {
  const path = input.file_path ?? input.notebook_path ?? input.path;
  return typeof path === 'string' && (/^\s*~([/\\]|$)/.test(path) || !(await resolveInside(folder, path.trim())));
}

/** Answers an agent's permission questions: by a standing decision, by this turn's request, or by asking. */
export function createGate({
  live,
  folder,
  request,
  permissions,
  onParked,
}: GateOptions): (call: ToolCall) => Promise<Approval> {
  const { sessionId } = live;

  return async (call) => {
    const tool = call.name;
    const questions = questionsSchema.safeParse(call.input).data?.questions;
    const isApproved =
      request.approve_all || request.approve_tools?.includes(tool) || permissions.isAllowed(tool, sessionId);
    if (isApproved && !questions) {
      // Whoever allowed a tool ahead of time meant the session's files, and never saw this path.
      if (await leavesFolder(call, folder))
        return { allow: false, reason: "That path is outside the session's folder." };
      permissions.settle(tool, sessionId, 'allowed');
      return { allow: true };
    }
    if (onParked) {
      permissions.park(tool, sessionId);
      onParked(call);
      return { allow: false, reason: "It needs the owner's approval, and nobody can be asked now." };
    }
    const decided = await pause(live, call, questions);
    if (decided.decision === 'allow_for_session') permissions.allow(tool, sessionId);
    if (decided.decision === 'allow_everywhere') permissions.allow(tool);
    const approval = approvalFor(decided, call, questions);
    permissions.settle(tool, sessionId, approval.allow ? 'allowed' : 'denied');
    return approval;
  };
}
