import { Lexer } from 'marked';
import type { Row } from './reducer.ts';
import { decisionText, endText, valueText } from './wording.ts';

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

function paragraphsOf(row: Row): string[] {
  switch (row.type) {
    case 'user':
      return [
        '## You',
        closed(row.text),
        ...(row.attachments ?? []).map(({ name }) => `Attached: ${name}`),
        '## Agent',
      ];
    case 'text':
      return [row.author ? `**${row.author}:**` : '', closed(row.text)];
    case 'reasoning':
      return [quoted(`*Reasoning*\n\n${row.text}`)];
    case 'output':
      return fenced(row.text);
    case 'plan':
      return [
        row.entries.map(({ content, status }) => `- [${status === 'completed' ? 'x' : ' '}] ${content}`).join('\n'),
      ];
    case 'toolCall':
      return [
        `**Tool: ${row.name}**${row.denied ? ' (Denied)' : ''}`,
        ...fenced(row.input),
        ...fenced(row.result?.output),
      ];
    case 'denial':
      return [`**Tool: ${row.tool}** (Denied)`, ...fenced(row.detail || undefined)];
    case 'approval':
      return [
        `**Approval: ${row.tool}** (${decisionText(row)})`,
        row.question ?? '',
        ...fenced(row.input),
        row.remark ? quoted(row.remark) : '',
      ];
    case 'notice':
      return [quoted(row.text)];
    case 'end':
      return [endText(row) && `*${endText(row)}*`];
  }
}

export function markdownOf(title: string, rows: readonly Row[]): string {
  const paragraphs = [`# ${title}`, ...rows.flatMap(paragraphsOf)];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}
