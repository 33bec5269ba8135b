import { ArrowDownUp } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ListQuery, ListWindow } from '#renderer/replica/api.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { Select } from '#renderer/ui/fields.tsx';
import { plural } from '#renderer/ui/format.ts';
import { DONE_STATUSES, statusLabel } from '../model/status.ts';
import { inWords } from '../model/title.ts';
import styles from './list.module.css';
import type { Sort } from './lists.ts';

/** Before a type or a status, so that no value from a server can be taken for `any` or `open`. */
const ONLY = '=';
export type Choice = 'any' | 'open' | `${typeof ONLY}${string}`;

export interface Filters {
  type: Choice;
  status: Choice;
  sort: Sort;
  isReversed: boolean;
}

const SORTS = [
  { value: 'updated', label: 'Last updated' },
  { value: 'created', label: 'Created' },
  { value: 'name', label: 'Name' },
  { value: 'due', label: 'Due date' },
] as const;

function only(choice: Choice): string[] | undefined {
  return choice.startsWith(ONLY) ? [choice.slice(ONLY.length)] : undefined;
}

export function queryOf({ type, status, sort, isReversed }: Filters): Omit<ListQuery, 'source' | 'limit'> {
  const exceptStatuses = status === 'open' ? DONE_STATUSES : undefined;
  return { types: only(type), statuses: only(status), exceptStatuses, sort, isReversed };
}

/** The chosen value stays on offer after its last atom has gone. */
function choicesOf(
  counts: [string, number][],
  chosen: Choice,
  labelOf: (value: string) => string,
): { value: Choice; label: string }[] {
  const all = new Map([...(only(chosen) ?? []).map((value): [string, number] => [value, 0]), ...counts]);
  return [...all]
    .map(([value, count]) => ({
      value: `${ONLY}${value}` as const,
      label: `${labelOf(value)} (${count.toLocaleString()})`,
    }))
    .sort((a, b) => (a.label < b.label ? -1 : 1));
}

interface ListFiltersProps {
  filters: Filters;
  shown: ListWindow | undefined;
  /** The types that this list is for, if not all. */
  types: readonly string[] | undefined;
  onChange(change: Partial<Filters>): void;
}

export function ListFilters({ filters, shown, types, onChange }: ListFiltersProps): ReactNode {
  const typeCounts = Object.entries(shown?.typeCounts ?? {}).filter(([type]) => types?.includes(type) ?? true);
  return (
    <div className={styles.filters}>
      {types?.length !== 1 && (
        <Select<Choice>
          small
          aria-label="Type"
          value={filters.type}
          options={[{ value: 'any', label: 'All types' }, ...choicesOf(typeCounts, filters.type, inWords)]}
          onChange={(type) => onChange({ type })}
        />
      )}
      <Select<Choice>
        small
        aria-label="Status"
        value={filters.status}
        options={[
          { value: 'any', label: 'Any status' },
          { value: 'open', label: 'Open' },
          ...choicesOf(Object.entries(shown?.statusCounts ?? {}), filters.status, statusLabel),
        ]}
        onChange={(status) => onChange({ status })}
      />
      <span className={styles.total}>{shown && plural(shown.total, 'item')}</span>
      <Select small aria-label="Sort by" value={filters.sort} options={SORTS} onChange={(sort) => onChange({ sort })} />
      <IconButton
        small
        icon={ArrowDownUp}
        label="Reverse the order"
        repeats
        aria-pressed={filters.isReversed}
        onClick={() => onChange({ isReversed: !filters.isReversed })}
      />
    </div>
  );
}
