import type { ToolCall } from '#shared/conversation/events.ts';
import type { ResumeRequest, TurnRequest } from '#shared/irene/wire.ts';
import type { AgentQuestion, Permission, PermissionRequest } from '../../agents/turn.ts';
import type { LiveTurn } from './live-turn.ts';
import type { Permissions } from './permissions.ts';

export interface GateOptions {
  live: LiveTurn;
  request: TurnRequest;
  permissions: Permissions;
  /** Given for `/run`, where nobody can be asked: a call that would pause is parked for the owner. */
  onParked?(call: ToolCall): void;
}

/** Resolves when `/resume` is called, and never if the turn is stopped first. */
function pause(live: LiveTurn, call: ToolCall, questions: AgentQuestion[] | undefined): Promise<ResumeRequest> {
  const asked = questions && {
    question: questions.map(({ question }) => question).join('\n'),
    options: questions.length === 1 ? questions[0]?.choices : [],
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

function permissionFor(decided: ResumeRequest, questions: AgentQuestion[] | undefined): Permission {
  const { decision, note, reason, payload } = decided;
  if (decision === 'deny') return { allow: false, reason: reason?.trim() || 'The user said no.' };
  if (decision !== 'answer') return { allow: true, note };
  const answer = typeof payload?.answer === 'string' ? payload.answer : JSON.stringify(payload);
  if (!questions) return { allow: false, reason: `The user answered instead: ${answer}` };
  return { allow: true, answers: questions.map(() => answer) };
}

/** Answers an agent's permission questions: by a standing decision, by this turn's request, or by asking. */
export function createGate({
  live,
  request,
  permissions,
  onParked,
}: GateOptions): (asked: PermissionRequest) => Promise<Permission> {
  const { sessionId } = live;

  return async ({ call, grant, questions }) => {
    if (grant?.unconfined) return { allow: false, reason: 'Commands cannot be confined here.' };
    const tool = call.name;
    const isApproved =
      request.approve_all || request.approve_tools?.includes(tool) || permissions.isAllowed(tool, sessionId);
    if (isApproved && !questions) {
      // Whoever allowed a tool ahead of time meant the session's files, and never saw this path.
      if (grant?.write) return { allow: false, reason: "That path is outside the session's folder." };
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
    const approval = permissionFor(decided, questions);
    permissions.settle(tool, sessionId, approval.allow ? 'allowed' : 'denied');
    return approval;
  };
}
