const NON_ASCII = /[^\0-\x7f]/;
/** Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel points, and invisible marks. Kana and Thai keep theirs. */
const IGNORED = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u064b-\u0652]|\p{Default_Ignorable_Code_Point}/gu;
const PLAIN_LETTERS: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' };
const UNDECOMPOSED = new RegExp(`[${Object.keys(PLAIN_LETTERS).join('')}]`, 'g');

/** Scripts that put no spaces between words, and Hangul, whose words take particles. */
const UNSPACED = String.raw`[[\p{L}\p{M}\p{N}]&&[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Mymr}]]`;
const SPACED = String.raw`[[\p{L}\p{M}\p{N}]--${UNSPACED}]`;
const WORD = new RegExp(`(${UNSPACED}+)|${SPACED}+`, 'gv');
const ENDS_IN_SPACED_WORD = new RegExp(`${SPACED}$`, 'v');
const MAX_TERMS = 12;

export const isAscii = (text: string): boolean => !NON_ASCII.test(text);

/** The form in which texts are compared: blind to case, accents, width and Unicode form. */
export function fold(text: string): string {
  if (isAscii(text)) return text.toLowerCase();
  const bare = text.normalize('NFKD').toLowerCase().replace(IGNORED, '');
  return bare.replace(UNDECOMPOSED, (letter) => PLAIN_LETTERS[letter] ?? letter).normalize('NFC');
}

/** A folded word. One in a spaced script matches the start of a word, an unspaced one matches anywhere. */
export interface Term {
  text: string;
  isUnspaced: boolean;
}

function wordsOf(text: string): Term[] {
  return Array.from(fold(text).matchAll(WORD), ([text, unspaced]) => ({ text, isUnspaced: unspaced !== undefined }));
}

export function termsOf(query: string): Term[] {
  return wordsOf(query).slice(0, MAX_TERMS);
}

/** Each character of an unspaced script is a token, so that a run of them is found as a phrase. */
export function tokensOf({ text, isUnspaced }: Term): string {
  return isUnspaced ? [...text].join(' ') : text;
}

/** The text as FTS5's `ascii` tokenizer must get it. */
export function indexedForm(text: string): string {
  return isAscii(text) ? text : wordsOf(text).map(tokensOf).join(' ');
}

/** Where `term` matches in a folded text. */
export function* findTerm(folded: string, { text, isUnspaced }: Term): Generator<number> {
  for (let at = folded.indexOf(text); at >= 0; at = folded.indexOf(text, at + 1)) {
    if (isUnspaced || !ENDS_IN_SPACED_WORD.test(folded.slice(Math.max(0, at - 2), at))) yield at;
  }
}
