import type { ReplicaReader } from '#shared/worklyn/replica-reader.ts';

/** A reader whose questions each go through `ask`, as to an engine that is still starting. */
export function readerOf(
  ask: <Value>(question: (reader: ReplicaReader) => Promise<Value>) => Promise<Value>,
): ReplicaReader {
  return {
    list: (query) => ask((reader) => reader.list(query)),
    getMany: (ids) => ask((reader) => reader.getMany(ids)),
    detail: (id) => ask((reader) => reader.detail(id)),
    search: (query) => ask((reader) => reader.search(query)),
    prepareSearch: () => ask((reader) => reader.prepareSearch()),
    prioritize: (id) => ask((reader) => reader.prioritize(id)),
    readAgain: () => ask((reader) => reader.readAgain()),
  };
}
