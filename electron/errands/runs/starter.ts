import { hash } from 'node:crypto';
import { attempt } from 'es-toolkit';
import type { CallFailure } from '#shared/http/call.ts';
import type { Transport } from '#shared/http/transport.ts';
import { conversationOf, type ErrandStart } from '#shared/ipc/errands.ts';
import { failure, type Result, success } from '#shared/result.ts';
import type { ErrandRun } from '#shared/worklyn/errand.ts';
import { startErrand } from '#shared/worklyn/errand-client.ts';
import type { Device } from '../device/device.ts';
import type { Journal } from './journal.ts';
import { failedWith } from './phase.ts';
import type { Runner } from './runner.ts';
import { firstRecord, type StoredRun, titleOf } from './stored-run.ts';

/** How long a start whose answer was lost is still expected on the work stream. */
const EXPECTED_MS = 60_000;
const FILES_LOST = failedWith({
  code: 'disk',
  error: 'The attached files could not be saved, so the errand was not run.',
});

interface Expected extends ErrandStart {
  arrivedAs?: string;
}

export interface Starter {
  /** Asks the server for a run, once: the request has no idempotency key. */
  start(start: ErrandStart): Promise<Result<StoredRun>>;
  /** A run has come on the work stream. */
  receive(run: ErrandRun): void;
}

interface StarterOptions {
  workspaceId: string;
  transport: Transport;
  device: Device;
  journal: Journal;
  runner: Runner;
}

const keyOf = (prompt: string): string => hash('sha256', prompt.trim());

type Choices = Pick<ErrandStart, 'isReadOnly' | 'inWorktree'>;

/** What limits where an errand may write, if anything was chosen. */
function choicesOf({ isReadOnly, inWorktree }: Choices): Choices | undefined {
  return isReadOnly || inWorktree !== undefined ? { isReadOnly, inWorktree } : undefined;
}

/** A fault with no code of its own may have come after the server recorded the run. */
function leavesDoubt({ code, status = 0 }: CallFailure): boolean {
  return code === 'offline' || code === 'malformed' || (code === 'refused' && status >= 500);
}

/**
 * The server carries neither a reply's thread nor an origin, and a run can come on the work stream before the answer
 * that gives its id. So a start for this computer is also recognised by what it asked for.
 */
export function createStarter({ workspaceId, transport, device, journal, runner }: StarterOptions): Starter {
  const expected = new Set<Expected>();

  function add(run: ErrandRun, place: StoredRun['place'], start?: ErrandStart): void {
    const earlier = start?.replyTo === undefined ? undefined : journal.get(start.replyTo);
    if (journal.get(run.id)) return;
    const choices = choicesOf(start ?? JSON.parse(journal.startChoices.get(keyOf(run.prompt)) || '{}'));
    const record = firstRecord(run, workspaceId, place);
    const [unsaved, attachments] = attempt(() => start?.files && journal.attachments.add(run.id, start.files));
    runner.add({
      ...record,
      attachments: attachments ?? undefined,
      title: titleOf(start?.title ?? '') || record.title,
      ...choices,
      thread: earlier ? conversationOf(earlier) : run.thread,
      origin: start?.origin ?? earlier?.origin,
      isAskedHere: start !== undefined,
      thinking: start?.request.thinking,
    });
    if (unsaved) journal.advance(run.id, { type: 'end', ending: FILES_LOST });
    if (choices) journal.startChoices.set(keyOf(run.prompt), '');
  }

  function recorded(id: string): Result<StoredRun> {
    const run = journal.get(id);
    return run ? success(run) : failure('closed', 'The workspace was closed while the errand was being sent.');
  }

  return {
    receive(run) {
      if (journal.get(run.id) || journal.wasErased(run.id)) return;
      const start = [...expected].find(
        ({ request, arrivedAs }) =>
          !arrivedAs && request.prompt.trim() === run.prompt.trim() && (request.agent ?? run.agent) === run.agent,
      );
      if (start) start.arrivedAs = run.id;
      add(run, 'here', start);
    },
    async start(asked) {
      const start: Expected = { ...asked };
      const { where, device: target } = start.request;
      const elsewhere = where === 'cloud' ? 'cloud' : 'computer';
      const place = where === 'local' && target === device.getState().id ? 'here' : elsewhere;
      if (place !== 'here' && (start.files?.length || start.isReadOnly || start.inWorktree)) {
        return failure('invalid', 'Only an errand on this computer can take files, be read only, or have a worktree.');
      }
      // On disk, since an errand that arrives late, or after a restart, must not write where it was told not to.
      const choices = choicesOf(start);
      const saved = choices && journal.startChoices.set(keyOf(start.request.prompt), JSON.stringify(choices));
      if (saved && !saved.ok) return saved;
      if (place === 'here') expected.add(start);
      const answer = await startErrand(transport, start.request);
      const isLost = !answer.ok && leavesDoubt(answer);
      if (isLost) setTimeout(() => expected.delete(start), EXPECTED_MS).unref();
      else expected.delete(start);
      if (!answer.ok && !isLost && saved) journal.startChoices.set(keyOf(start.request.prompt), '');

      if (answer.ok) {
        add(answer.value, place, start);
        return recorded(answer.value.id);
      }
      if (start.arrivedAs) return recorded(start.arrivedAs);
      const caution = isLost ? ' The errand may have started all the same, so it was not sent again.' : '';
      return failure(answer.code, answer.error + caution);
    },
  };
}
