import type { Edit } from '#electron/local/worklyn/atoms/write.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import type { TestServer } from './worklyn-server.ts';

export type Random = () => number;

/** Mulberry32: numbers from 0 up to 1, the same for the same seed. */
export function createRandom(seed: number): Random {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

const VOCABULARY_SIZE = 50_000;
const DAY_MS = 86_400_000;
const SPAN_MS = 730 * DAY_MS;
/** Fixed, so that a seed always gives the same bytes, and in the past, so that new writes come after it. */
const DEFAULT_END = Date.UTC(2025, 0, 1);
const EMOJI = ['👍', '🎉', '🚀', '✅', '🙂'];

/** In every hundred atoms: 60 messages, 10 containers and 30 others. */
const MIX = {
  message: 60,
  task: 7,
  project: 1,
  room: 1,
  group: 1,
  note: 12,
  person: 3,
  contact: 3,
  link: 4,
  file: 3,
  image: 2,
  event: 3,
};
const TYPES = Object.entries(MIX).flatMap(([type, share]) => Array<string>(share).fill(type));
const CONTENT_WORDS: Record<string, number> = { message: 60, note: 160, task: 40, project: 30, event: 20, link: 15 };

const between = (random: Random, low: number, high: number): number => low + Math.floor(random() * (high - low + 1));
const oneOf = <Item>(random: Random, items: readonly Item[]): Item =>
  items[Math.floor(random() * items.length)] as Item;

function makeVocabulary(): string[] {
  const random = createRandom(1);
  const syllable = (): string => oneOf(random, [...'bcdfghjklmnprstvwz']) + oneOf(random, [...'aeiou']);
  const words = new Set<string>();
  while (words.size < VOCABULARY_SIZE) words.add(Array.from({ length: between(random, 2, 4) }, syllable).join(''));
  return [...words];
}

/** Commonest first. */
const VOCABULARY = makeVocabulary();

/** A log-uniform rank follows Zipf's law. */
function word(random: Random): string {
  return VOCABULARY[Math.floor(VOCABULARY_SIZE ** random()) - 1] as string;
}

function words(random: Random, count: number): string {
  return Array.from({ length: count }, () => word(random)).join(' ');
}

function uuid(random: Random): string {
  const hex = (digits: number): string =>
    Math.floor(random() * 16 ** digits)
      .toString(16)
      .padStart(digits, '0');
  return `${hex(8)}-${hex(4)}-4${hex(3)}-a${hex(3)}-${hex(6)}${hex(6)}`;
}

export interface CorpusOptions {
  count: number;
  seed?: number;
  ownerId?: string;
  /** The time of the newest atom. Due dates fall within a month of it. */
  endsAt?: number;
}

/** Atoms of about 730 bytes, oldest first, each after its parent and its containers. It holds only ids in memory. */
export function* generateCorpus({
  count,
  seed = 1,
  ownerId = 'owner',
  endsAt = DEFAULT_END,
}: CorpusOptions): Generator<Atom> {
  const random = createRandom(seed);
  const ids: Record<'threads' | 'projects' | 'people', string[]> = { threads: [], projects: [], people: [] };
  for (let index = 0; index < count; index++) {
    const type = ['project', 'room', 'person'][index] ?? oneOf(random, TYPES);
    const time = new Date(endsAt - Math.round(SPAN_MS * (1 - (index + 1) / count))).toISOString();
    const atom: Atom = { id: uuid(random), type, ownerId, created: time, updated: time };
    const contentWords = CONTENT_WORDS[type];
    if (type !== 'message') atom.name = words(random, between(random, 2, 6));
    if (contentWords) atom.content = words(random, between(random, 1, 2 * contentWords));
    if (contentWords && random() < 0.03) atom.content += ` ${oneOf(random, EMOJI)}`;
    if (type === 'message')
      Object.assign(atom, { parent: oneOf(random, ids.threads), refs: { author: oneOf(random, ids.people) } });
    if (type === 'contact')
      Object.assign(atom, { parent: oneOf(random, ids.people), name: `${word(random)}@example.com` });
    if (type === 'file' || type === 'image') atom.metadata = { size: between(random, 1000, 5_000_000) };
    if (['task', 'note', 'file', 'link'].includes(type)) atom.parents = [oneOf(random, ids.projects)];
    if (type === 'task') atom.status = oneOf(random, ['todo', 'doing', 'done', 'done']);
    if (type === 'task' && random() < 0.4) {
      const due = new Date(endsAt + between(random, -30, 30) * DAY_MS);
      atom.metadata = { dueDate: { year: due.getUTCFullYear(), month: due.getUTCMonth() + 1, day: due.getUTCDate() } };
    }
    // About fifty messages to a thread: every room, and a few of the tasks.
    if (type === 'room' || (type === 'task' && random() < 0.03)) ids.threads.push(atom.id);
    if (type === 'project') ids.projects.push(atom.id);
    if (type === 'person') ids.people.push(atom.id);
    yield atom;
  }
}

/**
 * Gives the server's first account `own` atoms, and `shared` more that belong to the account `teammate`.
 * Most of those are reached only through a parent or a container. Gives the ids of both kinds, oldest first.
 */
export function seedCorpus(
  server: TestServer,
  { own, shared = 0, seed = 1, endsAt }: { own: number; shared?: number } & Pick<CorpusOptions, 'seed' | 'endsAt'>,
): { own: Pick<Atom, 'id' | 'type'>[]; shared: Pick<Atom, 'id' | 'type'>[] } {
  const { userId } = server.account;
  const theirs = [
    ...generateCorpus({ count: shared, seed: seed + 1, ownerId: server.addAccount('teammate').userId, endsAt }),
  ];
  const mine: Pick<Atom, 'id' | 'type'>[] = [];
  server.seed(theirs);
  server.backend.database.transaction(() => {
    for (const { id, parent, parents } of theirs) if (!parent && !parents) server.share(id, userId);
  });
  server.seed(
    generateCorpus({ count: own, seed, ownerId: userId, endsAt }).map((atom) => {
      mine.push({ id: atom.id, type: atom.type });
      return atom;
    }),
  );
  return { own: mine, shared: theirs.map(({ id, type }) => ({ id, type })) };
}

/** New content for `count` atoms picked at random, to give to `server.write`. */
export function generateEdits(atoms: Pick<Atom, 'id' | 'type'>[], count: number, seed = 1): Edit[] {
  const random = createRandom(seed);
  return Array.from({ length: count }, () => {
    const { id, type } = oneOf(random, atoms);
    return { id, type, set: { content: words(random, between(random, 1, 120)) } };
  });
}

/** Prefixes of words, as they are while being typed. A third have a whole word before them. */
export function generateQueries(count: number, seed = 1): string[] {
  const random = createRandom(seed);
  return Array.from({ length: count }, (_, index) => {
    const prefix = word(random).slice(0, between(random, 2, 6));
    return index % 3 === 2 ? `${word(random)} ${prefix}` : prefix;
  });
}
