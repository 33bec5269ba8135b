import { type ChangedFile, countLines, statusOf } from '#shared/ipc/changes.ts';
import { isFolder } from './entries.ts';

const MAX_LISTED = 10;
const MAX_LINE_CHARACTERS = 160;

/** An agent chooses these names, and one must not pass for several lines. */
export function onOneLine(text: string): string {
  const line = text.replace(/\p{Cc}/gu, '?');
  return line.length > MAX_LINE_CHARACTERS ? `${line.slice(0, MAX_LINE_CHARACTERS)}…` : line;
}

/** A few lines of a list, and how many more there are. */
export function shortList(lines: string[]): string[] {
  const more = lines.length - MAX_LISTED;
  const shown = [...lines.slice(0, MAX_LISTED), ...(more > 0 ? [`and ${more} more`] : [])];
  return shown.map((line) => `- ${onOneLine(line)}`);
}

/** The end of the answer that the asker gets. Empty if nothing changed. */
export function listForAsker(files: ChangedFile[], repositoryNotes: string[]): string {
  const counts = ({ added, removed }: ReturnType<typeof countLines>): string => `+${added} -${removed}`;
  const lineOf = (file: ChangedFile): string => {
    const name = `${file.oldPath ? `${file.oldPath} -> ` : ''}${file.path}${isFolder(file.after ?? file.before) ? '/' : ''}`;
    return `${name} (${statusOf(file)}${file.lines ? `, ${counts(file.lines)}` : ''})`;
  };
  const heading = `Changed ${files.length === 1 ? '1 file' : `${files.length} files`} (${counts(countLines(files))}):`;
  return [...(files.length > 0 ? [heading, ...shortList(files.map(lineOf))] : []), ...repositoryNotes].join('\n');
}
