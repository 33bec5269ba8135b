import { type ReactNode, useEffect, useState } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import { formatBytes } from '#renderer/ui/format.ts';
import { Notice } from '#renderer/ui/states.tsx';
import { type ChangesScope, type Entry, kindOf, MAX_FILE_BYTES, type ShownFile } from '#shared/ipc/changes.ts';
import { call } from '#shared/ipc/client.ts';
import styles from './changes.module.css';
import { type LinePlace, TextDiff } from './text-diff.tsx';

const IMAGE = /\.(png|jpe?g|gif|webp|avif|bmp|ico)$/i;
/** As far as git looks for a zero byte. */
const SNIFFED_BYTES = 8000;

type Bytes = Uint8Array<ArrayBuffer>;
interface Side {
  bytes?: Bytes;
  /** With `\n` for every line ending. Missing for a binary file. */
  text?: string;
  lineEnding?: string;
}

function sideOf(bytes?: Bytes): Side {
  if (bytes?.subarray(0, SNIFFED_BYTES).includes(0)) return { bytes };
  const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);
  const endings = Object.entries({ CRLF: /\r\n/, LF: /(?<!\r)\n/, CR: /\r(?!\n)/ }).filter(([, form]) =>
    form.test(text),
  );
  return { bytes, text: text.replace(/\r\n?/g, '\n'), lineEnding: endings.map(([name]) => name).join(' and ') };
}

async function readSides(
  scope: ChangesScope,
  file: ShownFile,
): Promise<{ file: ShownFile; before: Side; after: Side }> {
  const oids = [file.before, file.after].flatMap((entry) => entry?.oid ?? []);
  const read = await call('changes.read', { ...scope, oids });
  if (!read.ok) throw new Error(read.error);
  const bytesOf = (entry?: Entry): Bytes | undefined => read.value[oids.indexOf(entry?.oid ?? '')];
  return { file, before: sideOf(bytesOf(file.before)), after: sideOf(bytesOf(file.after)) };
}

/** All about the change that its lines do not show. */
function factsOf({ before, after, oldPath }: ShownFile, old: Side, now: Side): string[] {
  const entry = after ?? before;
  if (!entry) return [];
  const permissions = ({ mode }: Entry): string => (mode & 0o7777).toString(8);
  const sizes = [before, after].flatMap((each) => (each ? formatBytes(each.size) : [])).join(' → ');
  const isSameKind = !before || !after || kindOf(before) === kindOf(after);
  const endingsDiffer = old.lineEnding && now.lineEnding && old.lineEnding !== now.lineEnding;
  const looksTheSame = before?.oid && after?.oid && before.oid !== after.oid && old.text && old.text === now.text;
  return [
    oldPath && `Renamed from ${oldPath}.`,
    !isSameKind && `It was a ${kindOf(before)}, and is now a ${kindOf(after)}.`,
    isSameKind && kindOf(entry) === 'folder' && (before && after ? 'A folder.' : 'An empty folder.'),
    kindOf(entry) === 'link' && 'A link. The text is where it leads.',
    isSameKind &&
      before &&
      after &&
      before.mode !== after.mode &&
      `Permissions: ${permissions(before)} → ${permissions(after)}.`,
    !before && kindOf(entry) === 'file' && entry.mode & 0o100 && 'It is executable.',
    kindOf(entry) === 'file' && entry.size === 0 && (after ? 'The file is empty.' : 'The file was empty.'),
    kindOf(entry) === 'file' &&
      !entry.oid &&
      `Its content was not kept (${sizes}): it is over ${formatBytes(MAX_FILE_BYTES)}, or could not be stored.`,
    (old.text === undefined || now.text === undefined) && `A binary file: ${sizes}.`,
    endingsDiffer && `Line endings: ${old.lineEnding} → ${now.lineEnding}.`,
    looksTheSame && !endingsDiffer && 'Bytes changed that cannot be shown as text.',
  ].filter((fact) => typeof fact === 'string' && fact !== '') as string[];
}

function Picture({ label, bytes }: { label: string; bytes: Bytes }): ReactNode {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const made = URL.createObjectURL(new Blob([bytes]));
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [bytes]);
  return (
    <figure>
      <figcaption>{label}</figcaption>
      <img src={url} alt={label} />
    </figure>
  );
}

interface FileContentProps {
  scope: ChangesScope;
  file: ShownFile;
  isSplit: boolean;
  onComment(place: LinePlace): void;
}

export function FileContent({ scope, file, isSplit, onComment }: FileContentProps): ReactNode {
  const { value, error } = useRead(['changed-file', file.path, file.before, file.after], () => readSides(scope, file));
  if (error)
    return (
      <div className={styles.facts}>
        <Notice tone="danger">{error}</Notice>
      </div>
    );
  if (value?.file.path !== file.path) return <div className={styles.content} />;
  const { before, after } = value;
  const isUnkept = file.after && kindOf(file.after) === 'file' && !file.after.oid;
  const facts = factsOf(value.file, before, after);
  return (
    <div className={styles.content}>
      {facts.length > 0 && <p className={styles.facts}>{facts.join(' ')}</p>}
      {before.text === undefined || after.text === undefined
        ? IMAGE.test(file.path) && (
            <div className={styles.pictures}>
              {before.bytes && <Picture label="Before" bytes={before.bytes} />}
              {after.bytes && <Picture label="After" bytes={after.bytes} />}
            </div>
          )
        : before.text !== after.text &&
          !isUnkept && (
            <TextDiff {...{ isSplit, onComment }} path={file.path} before={before.text} after={after.text} />
          )}
    </div>
  );
}
