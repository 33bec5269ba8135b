import { createStore, type StoreApi } from 'zustand/vanilla';
import type { Decision, EventOf } from '#shared/conversation/events.ts';
import { conversationOf, type ErrandQuestion, type QuestionAnswer } from '#shared/ipc/errands.ts';
import { failure, type Result, success } from '#shared/result.ts';
import type { AgentQuestion, Grant, JournalledRequest, Permission } from '../agents/turn.ts';
import { until, within } from '../waiting.ts';
import type { Journal } from './runs/journal.ts';
import type { StoredRun } from './runs/stored-run.ts';

const NOBODY_THERE: Permission = {
  allow: false,
  reason: 'That is not allowed in this folder, and nobody is at the computer to allow it.',
};
const UNANSWERED = 'Nobody answered in time.';

/** What running errands ask of the user. Only `answer` settles a question, and only the window can call it. */
export interface Questions {
  open: Pick<StoreApi<ErrandQuestion[]>, 'getState' | 'subscribe'>;
  ask(run: StoredRun, journal: Journal, request: JournalledRequest, withdrawn: AbortSignal): Promise<Permission>;
  answer(answer: QuestionAnswer): Result;
  /** The conversation that the window shows, if it is visible. */
  setWatched(conversation: string | undefined): void;
}

interface QuestionsOptions {
  patienceMs: number;
  hasRecentInput(): boolean;
  onAsked(question: ErrandQuestion): void;
}

function grantInWords({ host, write, unconfined }: Grant): string {
  const grants = [
    unconfined && 'Run this with no sandbox',
    host && (host === '*' ? 'Reach any host on the network' : `Reach ${host} on the network`),
    write && `Write outside the folder: ${write.join(', ')}`,
  ];
  return grants.filter(Boolean).join('. ');
}

/** A call that holds several questions gets a card for each. */
function cardOf({ id, call, grant }: JournalledRequest, asked?: AgentQuestion, index = 0): EventOf<'approval'> {
  const card = { type: 'approval', id: `${id}/${index}`, tool: call.name, waiting: true } as const;
  if (asked) return { ...card, ...asked, offers: ['answer', 'deny'] };
  const { input, diffs } = call;
  const offers: Decision[] = ['allow', 'allow_for_conversation', 'deny'];
  return { ...card, input, diffs, offers, title: grant && grantInWords(grant), unconfined: grant?.unconfined };
}

export function createQuestions({ patienceMs, hasRecentInput, onAsked }: QuestionsOptions): Questions {
  const open = createStore<ErrandQuestion[]>(() => []);
  const answers = new Map<string, QuestionAnswer>();
  let watched: string | undefined;

  const close = (id: string): void => open.setState((all) => all.filter(({ card }) => card.id !== id), true);

  async function show(question: ErrandQuestion, { events }: Journal, withdrawn: AbortSignal): Promise<QuestionAnswer> {
    const { runId, card, digest } = question;
    const { id } = card;
    events.append(runId, card);
    events.flush();
    open.setState((all) => [...all, question], true);
    onAsked(question);
    await within(patienceMs, withdrawn, (due) => until(() => answers.has(id), [open], due));
    close(id);
    const unanswered = {
      id,
      digest,
      decision: 'deny',
      remark: withdrawn.aborted ? 'The agent no longer waits.' : UNANSWERED,
    } as const;
    const answer = answers.get(id) ?? unanswered;
    answers.delete(id);
    events.append(runId, { type: 'decision', id, decision: answer.decision, remark: answer.remark });
    return answer;
  }

  return {
    open,
    setWatched(conversation) {
      watched = conversation;
    },
    async ask(run, journal, request, withdrawn) {
      const conversation = conversationOf(run);
      if (!run.isAskedHere && watched !== conversation && !hasRecentInput()) return NOBODY_THERE;
      const about = {
        runId: run.id,
        workspaceId: run.workspaceId,
        title: run.title,
        conversation,
        digest: request.digest,
      };
      const given: QuestionAnswer[] = [];
      for (const [index, asked] of (request.questions ?? [undefined]).entries()) {
        const question = { ...about, card: cardOf(request, asked, index), expiresAt: Date.now() + patienceMs };
        const answer = await show(question, journal, withdrawn);
        if (answer.decision === 'deny') return { allow: false, reason: answer.remark || 'The user said no.' };
        given.push(answer);
      }
      if (request.questions) return { allow: true, answers: given.map(({ remark }) => remark) };
      return { allow: true, note: given[0]?.remark, isStanding: given[0]?.decision === 'allow_for_conversation' };
    },
    answer(answer) {
      const question = open.getState().find(({ card, digest }) => card.id === answer.id && digest === answer.digest);
      if (!question) return failure('notFound', 'That question is no longer waiting for an answer.');
      if (!question.card.offers.includes(answer.decision))
        return failure('invalid', 'That question does not offer this answer.');
      answers.set(answer.id, answer);
      close(answer.id);
      return success();
    },
  };
}
