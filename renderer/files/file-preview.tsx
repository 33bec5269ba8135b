import { memoize } from 'es-toolkit';
import mime from 'mime/lite';
import { type ReactNode, useEffect, useState } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import { formatBytes } from '#renderer/ui/format.ts';
import { Muted } from '#renderer/ui/layout.tsx';
import { onDemand } from '#renderer/ui/on-demand.tsx';
import { Loading } from '#renderer/ui/states.tsx';
import styles from './files.module.css';

export const MAX_PREVIEW_BYTES = 50 * 2 ** 20;
const SHOWN_TEXT_BYTES = 256 * 2 ** 10;

const PdfPreview = onDemand(() => import('./pdf-preview.tsx'));

interface PreviewProps {
  name: string;
  /** Its media type, if that is known. Otherwise the name decides. */
  type?: string;
  bytes: Blob;
}

const NO_PREVIEW = <Muted>There is no preview for this file. Save it to open it in another program.</Muted>;

function ImagePreview({ name, type, bytes }: PreviewProps): ReactNode {
  const [url, setUrl] = useState<string>();
  const [brokenUrl, setBrokenUrl] = useState<string>();
  useEffect(() => {
    const made = URL.createObjectURL(new Blob([bytes], { type }));
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [bytes, type]);
  if (url && url === brokenUrl) return NO_PREVIEW;
  return <img className={styles.image} src={url} alt={name} onError={() => setBrokenUrl(url)} />;
}

/** Tells blobs apart in a key, and keeps none of them alive. */
const idOf = memoize((_bytes: Blob) => crypto.randomUUID(), { cache: new WeakMap() as Map<Blob, never> });

/** Any file that holds no NUL is shown as text: source code and logs have more endings than any list. */
function TextPreview({ name, bytes }: PreviewProps): ReactNode {
  // Unlike `text()`, a FileReader follows a UTF-16 byte order mark.
  const { value: text } = useRead(
    ['file-text', idOf(bytes)],
    () =>
      new Promise<string>((resolve) => {
        const reader = new FileReader();
        reader.onloadend = () => resolve(String(reader.result ?? ''));
        reader.readAsText(bytes.slice(0, SHOWN_TEXT_BYTES));
      }),
  );
  if (text === undefined) return <Loading />;
  if (text === '') return <Muted>This file is empty.</Muted>;
  if (text.includes('\0')) return NO_PREVIEW;
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre className={styles.text} tabIndex={0} title={name}>
        {text}
      </pre>
      {bytes.size > SHOWN_TEXT_BYTES && (
        <Muted>The first {formatBytes(SHOWN_TEXT_BYTES)} are shown. Save it to read the rest.</Muted>
      )}
    </>
  );
}

/** Shows an image, a PDF or text. Nothing in the file can run or load anything. */
export function FilePreview({ name, type: claimed, bytes }: PreviewProps): ReactNode {
  const isClaimed = claimed && claimed !== 'application/octet-stream';
  const type = (isClaimed ? claimed.toLowerCase() : mime.getType(name)) ?? '';
  if (type.startsWith('image/')) return <ImagePreview name={name} type={type} bytes={bytes} />;
  if (!type.startsWith('application/pdf')) return <TextPreview name={name} bytes={bytes} />;
  return <PdfPreview bytes={bytes} />;
}
