import { BUILT_IN_AGENT } from '#shared/agents/built-in.ts';
import type { AgentTurn, RunTurn, TurnOutcome } from '../../agents/turn.ts';
import type { LiveTurn } from './live-turn.ts';
import { relayEvents } from './relay-events.ts';
import type { Sessions } from './sessions.ts';

const SUMMARY_REQUEST =
  'Summarise this conversation for whoever continues it: the goal, what was decided, the files that matter, and what is left to do. Use no tools.';

type Ask = Omit<AgentTurn, 'folder' | 'trusted'>;

export interface Conversations {
  /** Gives the agent `message`, then any nudges that it did not take on the way, and gives the last outcome. */
  converse(live: LiveTurn, agent: string, message: string, approve: AgentTurn['ask']): Promise<TurnOutcome>;
  /** Replaces the agent's memory of the session with its own summary. Gives the reason when it cannot. */
  compact(sessionId: string, signal: AbortSignal): Promise<string | undefined>;
}

export function createConversations(sessions: Sessions, runTurn: RunTurn): Conversations {
  const ask = (id: string, turn: Ask): Promise<TurnOutcome> =>
    runTurn({ ...turn, folder: sessions.folderOf(id), trusted: false });

  async function say(live: LiveTurn, agent: string, message: string, approve: AgentTurn['ask']): Promise<TurnOutcome> {
    const id = live.sessionId;
    const session = sessions.find(id);
    const resume = (session?.agent === agent && session.resume) || undefined;
    const summary = !resume && agent !== BUILT_IN_AGENT.id && session?.summary;
    const outcome = await ask(id, {
      ...{ agent, resume, ask: approve, asksBeforeChanges: true, access: 'default', signal: live.stop.signal },
      prompt: summary ? `A summary of the conversation so far:\n${summary}\n\nThe user now says:\n${message}` : message,
      onSteerable(steer) {
        live.steer = steer;
      },
      onEvent: relayEvents(live),
      onSession: (given) => sessions.update(id, { agent, resume: given }),
    });
    if (!resume || outcome.status !== 'failed' || outcome.code !== 'noSession') return outcome;
    sessions.update(id, { resume: '' });
    live.emit('partial_error', { message: 'The agent no longer remembers this conversation, so it starts afresh.' });
    return say(live, agent, message, approve);
  }

  return {
    async converse(live, agent, message, approve) {
      let outcome = await say(live, agent, message, approve);
      while (outcome.status === 'done' && live.nudges.length > 0) {
        live.emit('content', { text: '\n\n', member: '' });
        const { usage, denials } = outcome;
        const next = await say(live, agent, live.nudges.splice(0).join('\n'), approve);
        const total = (kind: 'input' | 'output'): number => (usage?.[kind] ?? 0) + (next.usage?.[kind] ?? 0);
        outcome = {
          ...next,
          denials: [...denials, ...next.denials],
          usage: { input: total('input'), output: total('output') },
        };
      }
      return outcome;
    },

    async compact(id, signal) {
      const { agent, resume, summary = '' } = sessions.find(id) ?? {};
      const outcome =
        agent && resume
          ? await ask(id, { agent, resume, signal, prompt: SUMMARY_REQUEST, access: 'readOnly', onEvent() {} })
          : { status: 'done' as const, answer: summary };
      if (outcome.status !== 'done') return outcome.status === 'failed' ? outcome.error : 'It was stopped.';
      if (resume && !outcome.answer.trim()) return 'The agent gave no summary.';
      sessions.update(id, { resume: '', summary: outcome.answer, contextCharacters: outcome.answer.length });
      return undefined;
    },
  };
}
