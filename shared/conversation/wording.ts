import type { EventOf } from './events.ts';
import type { ApprovalRow } from './reducer.ts';

// The words that the screen and an export share.

const DECISIONS = new Map([
  ['allow', 'Allowed'],
  ['allow_for_conversation', 'Allowed for this conversation'],
  ['allow_for_session', 'Allowed for this session'],
  ['allow_everywhere', 'Allowed everywhere'],
  ['answer', 'Answered'],
  ['deny', 'Denied'],
]);

export function decisionText({ waiting, decision }: ApprovalRow): string {
  if (waiting) return 'Waiting';
  return decision === undefined ? 'Not answered' : (DECISIONS.get(decision) ?? (decision || 'Settled'));
}

function durationText(ms: number): string {
  const seconds = Math.max(1, Math.round(ms / 1000));
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function usageText(end: Omit<EventOf<'end'>, 'type' | 'reason'>): string {
  const { inputTokens, outputTokens, costUsd, durationMs } = end;
  const counts = [
    inputTokens !== undefined && `${inputTokens.toLocaleString()} in`,
    outputTokens !== undefined && `${outputTokens.toLocaleString()} out`,
  ];
  const usage = counts.filter(Boolean).join(', ');
  return [
    durationMs !== undefined && durationText(durationMs),
    usage && `Tokens: ${usage}`,
    costUsd && (costUsd < 0.01 ? 'Under $0.01' : `$${costUsd.toFixed(2)}`),
  ]
    .filter(Boolean)
    .join(' · ');
}

export function endText({ reason, ...usage }: EventOf<'end'>): string {
  const ending = reason === 'cancelled' ? 'Stopped' : `Ended: ${reason.replaceAll('_', ' ')}`;
  return [reason !== 'completed' && ending, usageText(usage)].filter(Boolean).join(' · ');
}

export function valueText(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value, null, 2) ?? '');
}
