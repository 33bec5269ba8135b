const FEWEST_LINES = 20;
const MOST_LINES = 60;

/**
 * Cuts code into pieces that are drawn and highlighted apart; joined, they are the code.
 * A cut comes before an unindented line after a blank one where it can, which is seldom inside a comment or a string.
 */
export function chunkCode(code: string): string[] {
  const chunks: string[] = [];
  let start = 0;
  let lines = 0;
  for (let end = code.indexOf('\n') + 1; end > 0 && end < code.length; end = code.indexOf('\n', end) + 1) {
    lines += 1;
    if (lines < FEWEST_LINES) continue;
    if (lines < MOST_LINES && !/^\n\n\S/.test(code.slice(end - 2, end + 1))) continue;
    chunks.push(code.slice(start, end));
    start = end;
    lines = 0;
  }
  return [...chunks, code.slice(start)];
}
