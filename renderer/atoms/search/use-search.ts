import { useEffect } from 'react';
import type { ReplicaReader, SearchAnswer, SearchHit, SearchQuery } from '#renderer/replica/api.ts';
import { iconOf } from '../model/icons.ts';
import { isSample } from '../model/metadata.ts';
import { inWords, titleOf } from '../model/title.ts';
import { useReplica, useReplicaQuery } from '../use-replica.ts';
import { type Finding, plain } from './finder.tsx';

/** With nothing typed, what changed last. */
async function search(replica: ReplicaReader, query: SearchQuery): Promise<SearchAnswer> {
  const { text, types, limit } = query;
  if (types?.length === 0) return { hits: [], isComplete: true };
  if (text.trim()) return replica.search(query);
  const exceptTypes = types ? [] : ['message'];
  const { atoms } = await replica.list({ source: { kind: 'all' }, types, exceptTypes, limit });
  return { hits: atoms.map((atom) => ({ atom, name: plain(titleOf(atom)), snippet: plain('') })), isComplete: true };
}

export function useSearch(query: SearchQuery): SearchAnswer & { isCurrent: boolean } {
  const replica = useReplica();
  useEffect(() => void replica.prepareSearch(), [replica]);
  const key = JSON.stringify(query);
  const isTyped = query.text.trim() !== '';
  const last = useReplicaQuery(key, async (reader) => ({ ...(await search(reader, query)), key, isTyped }));
  // What changed last is no stand-in for a first search: when it went, the findings below would jump from the pointer.
  const answer = last?.isTyped === isTyped ? last : undefined;
  return { hits: [], isComplete: true, ...answer, isCurrent: answer?.key === key };
}

export function findingOf({ atom, name, snippet }: SearchHit, run: () => void): Finding {
  // A message has no name: its snippet is all that there is to show.
  const text = name.text.trim() ? { name, snippet } : { name: snippet.text ? snippet : plain(titleOf(atom)) };
  const note = isSample(atom) ? `Sample ${inWords(atom.type).toLowerCase()}` : inWords(atom.type);
  return { key: `atom/${atom.id}`, icon: iconOf(atom.type), ...text, note, run };
}
