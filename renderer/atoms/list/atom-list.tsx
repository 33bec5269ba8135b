import { ListFilter } from 'lucide-react';
import { type ReactNode, useCallback, useState } from 'react';
import { useWorkspace } from '#renderer/app/workspace-context.ts';
import { Button } from '#renderer/ui/button.tsx';
import { EmptyState, Loading } from '#renderer/ui/states.tsx';
import { type ListPlace, rowsInView, VirtualList } from '#renderer/ui/virtual-list.tsx';
import { useFirstScreen } from '../first-screen.ts';
import { useList, useReplicaStatus } from '../use-replica.ts';
import { useToday } from '../use-today.ts';
import { AtomRow } from './atom-row.tsx';
import { type Filters, ListFilters, queryOf } from './list-filters.tsx';
import type { ListDefinition } from './lists.ts';

/** Rows are asked for in whole blocks, so that most scrolling needs no new answer. */
const BLOCK = 20;
const REMEMBERED_LISTS = 50;

interface Visit {
  filters: Filters;
  place: ListPlace;
}

/** How each list was left, the latest last. */
const visits = new Map<string, Visit>();

function remember(key: string, visit: Visit): Visit {
  visits.delete(key);
  visits.set(key, visit);
  if (visits.size > REMEMBERED_LISTS) visits.delete(visits.keys().next().value as string);
  return visit;
}

function firstFilters({ sort = 'updated', startsOpen }: ListDefinition): Filters {
  return { type: 'any', status: startsOpen ? 'open' : 'any', sort, isReversed: false };
}

function NoRows({ list, action }: { list: ListDefinition; action?: ReactNode }): ReactNode {
  const { state, hasOwnAtoms } = useReplicaStatus((status) => status);
  if (state === 'loading' && !hasOwnAtoms) return <Loading>Reading your workspace…</Loading>;
  const [title, advice] = hasOwnAtoms
    ? list.empty
    : ['Nothing here yet', 'The first sync has not finished. It goes on when the server can be reached.'];
  return (
    <EmptyState icon={list.icon} title={title} action={action}>
      {advice}
    </EmptyState>
  );
}

/** A live, virtual list with its filters. Give it a `key`, since it is made for one `list`. */
export function AtomList({ list, emptyAction }: { list: ListDefinition; emptyAction?: ReactNode }): ReactNode {
  const key = `${useWorkspace().id}/${list.name}`;
  const today = useToday();
  const [{ filters, place }, setVisit] = useState(() =>
    remember(key, visits.get(key) ?? { filters: firstFilters(list), place: { top: 0 } }),
  );
  const [[start, end], setRange] = useState(() => rowsInView(place.top, window.innerHeight));
  const onRange = useCallback((from: number, to: number) => setRange([from, to]), []);

  const offset = Math.max(0, Math.floor(start / BLOCK - 0.5)) * BLOCK;
  const limit = Math.ceil((end - offset) / BLOCK + 0.5) * BLOCK;
  const chosen = queryOf(filters);
  const source = list.source?.(today) ?? { kind: 'all' };
  const query = { ...chosen, types: chosen.types ?? list.types, source, offset, limit };
  const shown = useFirstScreen(query, useList(query));
  const atomAt = (index: number) => shown?.atoms[index - shown.offset];

  function filter(change: Partial<Filters>): void {
    setVisit(remember(key, { filters: { ...filters, ...change }, place: { top: 0 } }));
    setRange(rowsInView(0, window.innerHeight));
  }

  function rows(): ReactNode {
    if (!shown) return <Loading />;
    if (shown.total > 0) {
      return (
        <VirtualList
          key={JSON.stringify(filters)}
          label={list.title}
          count={shown.total}
          place={place}
          onRange={onRange}
          rowKey={(index) => atomAt(index)?.id}
          renderRow={(index) => {
            const atom = atomAt(index);
            return atom && <AtomRow atom={atom} />;
          }}
        />
      );
    }
    const { type, status } = firstFilters(list);
    if (filters.type === type && [status, 'any'].includes(filters.status))
      return <NoRows list={list} action={emptyAction} />;
    const clear = <Button onClick={() => filter({ type, status })}>Clear the filters</Button>;
    return <EmptyState icon={ListFilter} title="Nothing matches these filters" action={clear} />;
  }

  return (
    <>
      <ListFilters filters={filters} shown={shown} types={list.types} onChange={filter} />
      {rows()}
    </>
  );
}
