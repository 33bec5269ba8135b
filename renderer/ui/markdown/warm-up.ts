import { readBlocks } from './blocks.ts';

/** Each needs a few more patterns than those before it, so that no one step is a long task. */
const SAMPLES = [
  'a',
  '# a',
  '- a\n- b',
  '1. a',
  '> a',
  '```\na\n```',
  '|a|\n|-|\n|b|',
  '`a`',
  '[a](b)',
  '*a*',
  '**a** b',
  '_a_',
  '~~a~~',
  'a\nb',
  'a\n\nb',
];

/**
 * Compiling the lexer's patterns costs more than drawing a screen of text, so it is done in idle time.
 * V8 compiles each pattern on its first and second use, and apart for text beyond Latin-1.
 */
export function warmUpMarkdown(): void {
  const texts = ['', '’'].flatMap((ending) => SAMPLES.flatMap((sample) => [sample + ending, sample + ending]));
  for (const text of texts) requestIdleCallback(() => readBlocks(text));
}
