import { keepPreviousData, type QueryKey, useQuery } from '@tanstack/react-query';
import { use } from 'react';
import { messageOf } from '#shared/result.ts';
import { queryClient } from './query-client.ts';
import { WorkspaceContext } from './workspace-context.ts';

export interface Read<Value> {
  /** The last answer, which stays on screen while the next is read, also for another key. */
  value: Value | undefined;
  /** What `read` threw. */
  error: string | undefined;
  /** No newer answer is on its way. */
  isCurrent: boolean;
  retry(): void;
}

/**
 * Reads over IPC or HTTP, and again when `key` changes. The key names what is read, then all that the answer depends on.
 * An answer belongs to the workspace on screen, and is forgotten once nothing shows it.
 */
export function useRead<Value>(key: QueryKey, read: (signal: AbortSignal) => Promise<Value>): Read<Value> {
  const queryKey = [...key, use(WorkspaceContext)?.id];
  const { data, error, isFetching } = useQuery(
    // In an object, since a query may not answer `undefined`.
    { queryKey, queryFn: async ({ signal }) => ({ value: await read(signal) }), placeholderData: keepPreviousData },
    queryClient,
  );
  return {
    value: error ? undefined : data?.value,
    error: error ? messageOf(error) : undefined,
    isCurrent: !isFetching,
    retry: () => void readAgain(queryKey),
  };
}

/** Repeats every read whose key starts with `queryKey`. */
export async function readAgain(queryKey: QueryKey): Promise<void> {
  // Otherwise a first read that is under way would be kept, though it may be from before the change.
  await queryClient.cancelQueries({ queryKey });
  await queryClient.invalidateQueries({ queryKey });
}
