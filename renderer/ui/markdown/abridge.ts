import { sumBy } from 'es-toolkit';
import type { MarkedToken, Token, Tokens } from 'marked';

/** The last part is still growing, and may yet turn out to belong to the one before it. */
const OPEN_PARTS = 2;
const FEWEST_PARTS = 6;

/** A block's source to read in place of the whole, and the way back from what that gives. */
interface Abridged {
  source: string;
  /** Nothing if the block now reads differently, as a list does when a blank line first parts its items. */
  restore(read: Token | undefined): Token | undefined;
}

/** Leaves out the middle of a list or table: `parts` is its source, cut before each item or row but the first. */
function withoutMiddle<Block extends Tokens.List | Tokens.Table>(
  block: Block,
  parts: string[],
  filler: string,
  join: (read: Block, kept: number) => Block | undefined,
): Abridged | undefined {
  const kept = parts.length - OPEN_PARTS;
  const known = parts.slice(0, kept).join('');
  if (parts.length < FEWEST_PARTS || !block.raw.startsWith(known)) return undefined;
  const head = parts[0] + filler;
  return {
    source: head + block.raw.slice(known.length),
    restore(read) {
      if (read?.type !== block.type || !read.raw.startsWith(head + parts[kept])) return undefined;
      const joined = join(read as Block, kept);
      return joined && { ...joined, raw: known + read.raw.slice(head.length) };
    },
  };
}

function abridgeBlock(block: MarkedToken): Abridged | undefined {
  if (block.type === 'list') {
    const parts = block.items.map(({ raw }) => raw);
    // The blank line that makes the list loose may be among what is left out.
    return withoutMiddle(block, parts, block.loose ? '\n' : '', (read, kept) =>
      read.loose === block.loose && read.items[1]?.raw === parts[kept]
        ? { ...block, items: [...block.items.slice(0, kept), ...read.items.slice(1)] }
        : undefined,
    );
  }
  if (block.type !== 'table') return undefined;
  const [header, rule, first, ...rest] = block.raw.split('\n', block.rows.length + 2).map((line) => `${line}\n`);
  return withoutMiddle(block, [`${header}${rule}${first}`, ...rest], '', (read, kept) => ({
    ...block,
    rows: [...block.rows.slice(0, kept), ...read.rows.slice(1)],
  }));
}

/**
 * Reads `text`, which goes on from the blocks `earlier`, without reading the finished items and rows among them again.
 * Those keep their identity. Nothing where the whole text has to be read.
 */
export function readAbridged(
  text: string,
  earlier: Token[],
  read: (text: string) => Token[] | undefined,
): Token[] | undefined {
  const abridged = earlier.map((block) => abridgeBlock(block as MarkedToken));
  const covered = earlier.slice(0, abridged.findLastIndex(Boolean) + 1);
  if (covered.length === 0 || !text.startsWith(covered.map(({ raw }) => raw).join(''))) return undefined;
  const opening = covered.map(({ raw }, index) => abridged[index]?.source ?? raw).join('');
  const blocks = read(opening + text.slice(sumBy(covered, ({ raw }) => raw.length)));
  if (!blocks || blocks.length < covered.length) return undefined;
  const restored = blocks.map((block, index) => (abridged[index] ? abridged[index].restore(block) : block));
  return restored.every((block) => block !== undefined) ? restored : undefined;
}
