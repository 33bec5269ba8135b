import type { ReactNode } from 'react';
import { formatDate, formatWhen } from './format.ts';

export function Time({ at }: { at: Date | string | number }): ReactNode {
  return <time title={formatDate(at)}>{formatWhen(at)}</time>;
}
