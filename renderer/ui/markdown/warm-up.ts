import { readBlocks } from './blocks.ts';

const SAMPLE = '# a\n\nA **b** _c_ `d` [e](f) ~~g~~.\n\n- h\n- i\n\n1. j\n2. k\n\n| l |\n|-|\n| m |\n\n```\nn\n```\n';

/**
 * Compiling the lexer's patterns costs more than drawing a screen of text, so it is done in idle time.
 * V8 compiles each pattern on its first and second use, and apart for text beyond Latin-1.
 */
export function warmUpMarkdown(): void {
  for (const text of [SAMPLE, SAMPLE, `${SAMPLE}’`, `${SAMPLE}’`]) requestIdleCallback(() => readBlocks(text));
}
