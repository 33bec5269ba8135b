import { sumBy } from 'es-toolkit';
import { Lexer, type MarkedToken, type Token } from 'marked';
import { readAbridged } from './abridge.ts';

/** A text as top-level blocks. The first `settled` of them cover `settledLength` characters, and cannot change as it grows. */
export interface Blocks {
  text: string;
  tokens: Token[];
  settled: number;
  settledLength: number;
  /** A link definition reaches every block, so nothing settles in a text that has one. */
  definesLinks: boolean;
}

export const NO_BLOCKS: Blocks = { text: '', tokens: [], settled: 0, settledLength: 0, definesLinks: false };

const DEEPEST = 100;

function childrenOf(token: Token): Token[] {
  const known = token as MarkedToken;
  if (known.type === 'list') return known.items;
  if (known.type === 'table') return [known.header, ...known.rows].flat().flatMap(({ tokens }) => tokens);
  return ('tokens' in known && known.tokens) || [];
}

function isTooDeep(token: Token, depth: number): boolean {
  return depth > DEEPEST || childrenOf(token).some((child) => isTooDeep(child, depth + 1));
}

/** Nesting that would overflow a stack is shown as it was written. */
function verbatim(raw: string): Token {
  return { type: 'html', raw, text: raw, block: true };
}

type Lexed = Pick<Blocks, 'tokens' | 'definesLinks'>;

function lex(text: string, breaks: boolean): Lexed {
  try {
    const tokens = new Lexer({ gfm: true, breaks }).lex(text);
    return {
      tokens: tokens.map((token) => (isTooDeep(token, 0) ? verbatim(token.raw) : token)),
      definesLinks: Object.keys(tokens.links).length > 0,
    };
  } catch {
    return { tokens: [verbatim(text)], definesLinks: false };
  }
}

function lexTail(text: string, earlier: Token[], breaks: boolean): Lexed {
  const tokens = readAbridged(text, earlier, (abridged) => {
    const lexed = lex(abridged, breaks);
    return lexed.definesLinks ? undefined : lexed.tokens;
  });
  return tokens ? { tokens, definesLinks: false } : lex(text, breaks);
}

/** The last block is still growing, and may yet join the one before it, as `2` does a list when its `.` comes. */
function firstUnsettled(tokens: Token[]): number {
  const starts = tokens.flatMap((token, index) =>
    tokens[index - 1]?.type === 'space' && token.type !== 'space' ? [index] : [],
  );
  return starts.at(-2) ?? 0;
}

/** Reads `source`. Where it extends `earlier`, only the tail is read, and settled blocks keep their identity. */
export function readBlocks(source: string, earlier: Blocks = NO_BLOCKS, breaks = false): Blocks {
  const text = source.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  if (text === earlier.text) return earlier;
  const goesOn = text.startsWith(earlier.text) && !earlier.definesLinks;
  const { settled, settledLength, tokens: known } = goesOn ? earlier : NO_BLOCKS;
  const { tokens: tail, definesLinks } = lexTail(text.slice(settledLength), known.slice(settled), breaks);
  if (definesLinks)
    return settled > 0 ? readBlocks(text, NO_BLOCKS, breaks) : { ...NO_BLOCKS, text, tokens: tail, definesLinks };

  const tokens = [...known.slice(0, settled), ...tail];
  const settling = tail.slice(0, firstUnsettled(tail));
  const length = sumBy(settling, ({ raw }) => raw.length);
  const isExact = text.startsWith(settling.map(({ raw }) => raw).join(''), settledLength);
  if (!isExact) return { text, tokens, settled, settledLength, definesLinks };
  return { text, tokens, settled: settled + settling.length, settledLength: settledLength + length, definesLinks };
}
