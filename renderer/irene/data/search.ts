import { debounce, maxBy } from 'es-toolkit';
import { mainState } from '#renderer/app/main-state.ts';
import type { Highlighted } from '#renderer/replica/api.ts';
import { highlight, snippetOf } from '#renderer/replica/search/highlight.ts';
import { findTerm, fold, type Term, termsOf } from '#shared/fold.ts';
import { keyOf, type SessionRef, sessionRoute } from '#shared/irene/session-ref.ts';
import { shownRows } from '#shared/irene/view.ts';
import { agentLabel } from '../agent-label.ts';
import { cache, ifPossible, readCachedView, rowFor, VIEW_VERSION } from './cache.ts';
import { titleOf } from './sessions.ts';

export interface TranscriptHit {
  /** Opens the session at the message that matches best. */
  route: string;
  agent: string;
  name: Highlighted;
  snippet: Highlighted;
}

/** Folded rows by session key. They are held while someone is searching, and let go soon after. */
let held: Promise<Map<string, string[]>> | undefined;
const letGoSoon = debounce(() => {
  held = undefined;
}, 30_000);

/** What the user and the agent said, with an empty text for every other row. */
function proseOf(json: string): string[] {
  return shownRows(JSON.parse(json)).map((row) => (row.type === 'user' || row.type === 'text' ? row.text : ''));
}

export async function cacheTranscript(session: SessionRef, json: string): Promise<void> {
  const row = rowFor(session);
  const work = cache.transaction('rw', cache.transcripts, cache.searchTexts, async () => {
    if ((await cache.transcripts.get(row.key))?.json === json) return;
    await cache.transcripts.put({ ...row, json, version: VIEW_VERSION });
    await cache.searchTexts.put({ ...row, rows: proseOf(json).map(fold) });
    held = undefined;
  });
  await ifPossible(work);
}

function has(folded: string, term: Term): boolean {
  return !findTerm(folded, term).next().done;
}

/** Sessions whose name or messages have every word, newest first. It reads only the cache, so it works offline. */
export async function searchTranscripts(text: string, limit: number): Promise<TranscriptHit[]> {
  const terms = termsOf(text);
  if (terms.length === 0) return [];
  held ??= ifPossible(cache.searchTexts.toArray()).then((texts) => new Map(texts?.map(({ key, rows }) => [key, rows])));
  letGoSoon();
  const [texts, lists = []] = await Promise.all([held, ifPossible(cache.lists.toArray())]);
  const sessions = mainState.getState().ireneAgents.all.flatMap((agent) => {
    const listed = lists.find(({ agentId }) => agentId === agent.id)?.sessions ?? [];
    return listed.map((each) => ({
      agentId: agent.id,
      sessionId: each.id,
      agent,
      title: titleOf(each),
      at: each.updated_at ?? 0,
    }));
  });

  const hits: TranscriptHit[] = [];
  for (const session of sessions.sort((one, other) => other.at - one.at)) {
    if (hits.length >= limit) break;
    const rows = texts.get(keyOf(session)) ?? [];
    const name = fold(session.title);
    if (!terms.every((term) => has(name, term) || rows.some((row) => has(row, term)))) continue;
    const scores = rows.map((row, index) => ({ index, score: terms.filter((term) => has(row, term)).length }));
    const best = maxBy(
      scores.filter(({ score }) => score > 0),
      ({ score }) => score,
    );
    const stored = best && (await readCachedView(keyOf(session)));
    hits.push({
      route: sessionRoute(session) + (best ? `/row/${best.index}` : ''),
      agent: agentLabel(session.agent),
      name: highlight(session.title, terms),
      snippet: snippetOf((stored && proseOf(stored)[best.index]) ?? '', terms),
    });
  }
  return hits;
}
