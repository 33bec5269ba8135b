import { Lexer } from 'marked';
import { type Item, type Note, rowsOf, type View } from './reducer.ts';
import { decisionText, endText, noteText, valueText } from './wording.ts';

function fenced(value: unknown): string[] {
  if (value === undefined) return [];
  const text = valueText(value);
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return [`${fence}\n${text}\n${fence}`];
}

/** A text that stops inside a code fence, as a stopped reply can, would turn the rest of the export into code. */
function closed(text: string): string {
  const last = Lexer.lex(`${text}\n\nend`).at(-1);
  return last?.type === 'code' ? `${text}\n${/`{3,}|~{3,}/.exec(last.raw)?.[0]}` : text;
}

function quoted(text: string): string {
  return `> ${text.trim().replaceAll('\n', '\n> ')}`;
}

function paragraphsOf(row: Item | Note): string[] {
  switch (row.kind) {
    case 'user':
      return ['## You', closed(row.text), '## Agent'];
    case 'assistant':
      return [row.member && `**${row.member}:**`, closed(row.text)];
    case 'reasoning':
      return [quoted(`*Reasoning*\n\n${row.text}`)];
    case 'call':
      return [`**Tool: ${row.name}**`, ...fenced(row.args), ...fenced(row.outcome?.result)];
    case 'pause':
      return [
        `**Approval: ${row.name}** (${decisionText(row)})`,
        row.question,
        ...fenced(row.args),
        row.remark ? quoted(row.remark) : '',
      ];
    case 'note':
      return [quoted(noteText(row))];
    case 'end':
      return [endText(row) && `*${endText(row)}*`];
  }
}

export function markdownOf(title: string, view: View): string {
  const paragraphs = [`# ${title}`, ...rowsOf(view).flatMap(paragraphsOf)];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}
