import type { Run } from '../ipc/errands.ts';
import { MAX_REPLY_CHARACTERS } from '../worklyn/errand.ts';

type Outcome = Pick<Run, 'answer' | 'denials' | 'problem' | 'changeList' | 'branch'>;

const MAX_LISTED_DENIALS = 10;
const MAX_PROBLEM_CHARACTERS = 3000;

function denialNotice(denials: Outcome['denials'] = []): string {
  if (denials.length === 0) return '';
  const lines = denials
    .slice(0, MAX_LISTED_DENIALS)
    .map(({ tool, detail }) => `- ${[tool, detail].filter(Boolean).join(': ').slice(0, 300)}`);
  if (denials.length > lines.length) lines.push(`- and ${denials.length - lines.length} more`);
  return ['Denied on this computer:', ...lines].join('\n');
}

/** The answer, then all that qualifies it: denied actions, the cause of a failure, and what was changed. */
export function wholeText({ answer, denials, problem, branch, changeList }: Outcome): string {
  const place = branch && `This work is in a worktree, on the branch ${branch}, and not in the folder itself.`;
  const parts = [answer, place, denialNotice(denials), problem?.error.slice(0, MAX_PROBLEM_CHARACTERS), changeList];
  return parts.filter(Boolean).join('\n\n').toWellFormed();
}

/** What the asker gets. The server keeps only the end of a long text, so the notice of a cut comes last. */
export function reportText(outcome: Outcome): string {
  const whole = wholeText(outcome);
  if (whole.length <= MAX_REPLY_CHARACTERS) return whole;
  const cut = `\n\n(This is the end of an answer of ${outcome.answer?.length} characters. The computer that ran it keeps the whole.)`;
  const end = whole.slice(cut.length + 1 - MAX_REPLY_CHARACTERS).replace(/^\p{Surrogate}/u, '');
  return `…${end}${cut}`;
}
