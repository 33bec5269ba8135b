import { endRun } from '#shared/worklyn/device-client.ts';
import { isOver, MAX_REPLY_CHARACTERS, type RunEnd } from '#shared/worklyn/errand.ts';
import type { Device } from '../device/device.ts';
import { insist } from '../device/waiting.ts';
import type { Conclusion, StoredRun } from './stored-run.ts';

const MAX_LISTED_DENIALS = 10;
const MAX_PROBLEM_CHARACTERS = 3000;

function denialNotice(denials: Conclusion['denials'] = []): string {
  if (denials.length === 0) return '';
  const lines = denials
    .slice(0, MAX_LISTED_DENIALS)
    .map(({ tool, detail }) => `- ${[tool, detail].filter(Boolean).join(': ').slice(0, 300)}`);
  if (denials.length > lines.length) lines.push(`- and ${denials.length - lines.length} more`);
  return ['Denied on this computer:', ...lines].join('\n');
}

/** The asker sees only the end of this text, so all that qualifies the answer comes last, and the answer gives way. */
export function reportText({ answer = '', denials, problem }: Conclusion): string {
  const paragraphs = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join('\n\n').toWellFormed();
  const notices = [denialNotice(denials), problem?.error.slice(0, MAX_PROBLEM_CHARACTERS)];
  const whole = paragraphs(answer, ...notices);
  if (whole.length <= MAX_REPLY_CHARACTERS) return whole;
  const cut = `(This is the end of an answer of ${answer.length} characters. The computer that ran it keeps the whole.)`;
  const room = MAX_REPLY_CHARACTERS - paragraphs('…', ...notices, cut).length;
  return paragraphs(`…${answer.slice(-room).replace(/^\p{Surrogate}/u, '')}`, ...notices, cut);
}

/** Sends a run's ending until the server has given its last word, and says what that changes. Nothing, on quit. */
export function report(device: Device, run: StoredRun): Promise<Partial<StoredRun> | undefined> {
  const end: RunEnd = { status: run.status as RunEnd['status'], text: reportText(run) };
  return insist(device, device.signal, async (signal): Promise<Partial<StoredRun> | undefined> => {
    const answer = await endRun(device.transport, run.id, end, { signal, timeoutMs: device.timings.requestMs });
    if (!answer.ok) return answer.status === 400 || answer.status === 404 ? { delivery: 'undelivered' } : undefined;
    const { status } = answer.value;
    if (!isOver(status)) return undefined;
    if (status === run.status) return { delivery: 'delivered', closedAs: undefined };
    // No agent ran, so there is no answer to keep: the server's ending is the true one.
    if (!run.started) return { delivery: 'delivered', status, problem: undefined, closedAs: undefined };
    return { delivery: 'undelivered', closedAs: status };
  });
}
