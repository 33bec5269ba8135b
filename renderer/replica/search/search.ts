import { partition, uniqBy } from 'es-toolkit';
import { findTerm, fold, type Term, termsOf } from '#shared/fold.ts';
import { SECRET_TYPE } from '#shared/worklyn/atom.ts';
import type { SearchHit, SearchQuery, ShownAtom } from '#shared/worklyn/replica-reader.ts';
import type { View } from '../view/view.ts';
import { highlight, snippetOf } from './highlight.ts';
import type { Indexer } from './indexer.ts';

const foldedTexts = new WeakMap<ShownAtom, string>();

function hasAll(folded: string, terms: readonly Term[]): boolean {
  return terms.every((term) => !findTerm(folded, term).next().done);
}

/** Atoms with pending edits are not in the index, and are matched here. */
function isMatch(atom: ShownAtom, terms: readonly Term[]): boolean {
  const folded = foldedTexts.get(atom) ?? fold(`${atom.name ?? ''} ${atom.content ?? ''}`);
  foldedTexts.set(atom, folded);
  return hasAll(folded, terms);
}

export async function search(view: View, indexer: Indexer, { text, types, limit }: SearchQuery): Promise<SearchHit[]> {
  const terms = termsOf(text);
  if (terms.length === 0) return [];
  const codes = types && view.store.texts.codesOf(types);

  let indexed: ShownAtom[] = [];
  // Expired, edited and just removed atoms are still in the index: ask for more until enough are left.
  for (let asked = limit + 8; codes?.length !== 0; asked *= 4) {
    const serials = await indexer.find(terms, codes, asked);
    indexed = await view.look(({ versions }) => versions(serials, limit));
    if (indexed.length >= limit || serials.length < asked) break;
  }

  const pending = (await view.look(({ edited }) => edited())).filter(
    (atom) => atom.type !== SECRET_TYPE && (types?.includes(atom.type) ?? true) && isMatch(atom, terms),
  );
  const hasNameMatch = ({ name = '' }: ShownAtom): boolean => hasAll(fold(name), terms);
  return partition(
    uniqBy([...pending, ...indexed], ({ id }) => id),
    hasNameMatch,
  )
    .flat()
    .slice(0, limit)
    .map((atom) => ({ atom, name: highlight(atom.name ?? '', terms), snippet: snippetOf(atom.content ?? '', terms) }));
}
