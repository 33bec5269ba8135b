const LINE_MARKS = /^(?:[ \t]*(?:>|#{1,6} |[-*+] |\[[ xX]\] ))+|^[ \t]*(?:```|~~~)[\w+-]*$|^[-=*_|: \t]{3,}$/gm;
const TABLE_ROW = /^\|.*\|$/gm;
/** Spans are bounded, so that marks which never close cost little. */
const SPANS = new RegExp(
  [
    /`([^`\n]+)`|\\([!-/:-@[-`{-~])/,
    /!?\[([^[\]\n]*)\]\([^()\n]*\)/,
    /(?<![A-Za-z\d*])(?<stars>\*{1,3}|~~)([^\s*~].{0,300}?)(?<![\s*])\k<stars>/,
    /(?<![\p{L}\p{N}_])(?<lines>_{1,3})([^\s_].{0,300}?)(?<![\s_])\k<lines>(?![\p{L}\p{N}_])/u,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gu',
);

function withoutSpans(text: string): string {
  return text.replace(
    SPANS,
    (_span, code, escaped, label, _stars, starred, _lines, underlined) =>
      code ?? escaped ?? withoutSpans(label ?? starred ?? underlined),
  );
}

/** For one-line previews, where the lexer would cost too much. Rare forms keep their marks. */
export function withoutMarks(markdown: string): string {
  return withoutSpans(markdown.replace(LINE_MARKS, '').replace(TABLE_ROW, (row) => row.replaceAll('|', ' ')));
}
