import type { ApprovalItem } from './reducer.ts';
import type { EndStep, NoteStep } from './steps.ts';

// The words that the screen and an export share.

const DECISIONS = new Map([
  ['allow', 'Allowed'],
  ['allow_for_session', 'Allowed for this session'],
  ['allow_everywhere', 'Allowed everywhere'],
  ['answer', 'Answered'],
  ['deny', 'Denied'],
]);

export function decisionText({ waiting, decision }: ApprovalItem): string {
  if (waiting) return 'Waiting';
  return decision === undefined ? 'Not answered' : (DECISIONS.get(decision) ?? (decision || 'Settled'));
}

export function endText({ reason, input, output }: EndStep): string {
  const ending = reason === 'cancelled' ? 'Stopped' : `Ended: ${reason.replaceAll('_', ' ')}`;
  const counts = [
    input !== undefined && `${input.toLocaleString()} in`,
    output !== undefined && `${output.toLocaleString()} out`,
  ];
  const usage = counts.filter(Boolean).join(', ');
  return [reason !== 'completed' && ending, usage && `Tokens: ${usage}`].filter(Boolean).join(' · ');
}

export function noteText({ topic, text, kit }: NoteStep): string {
  if (text) return text;
  return topic === 'needs_connect'
    ? `The agent needs your ${kit || 'other'} account to go on.`
    : 'Something went wrong on the agent’s side.';
}

export function valueText(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value, null, 2) ?? '');
}
