import { ChevronLeft, ChevronRight } from 'lucide-react';
import { GlobalWorkerOptions, getDocument, type PDFDocumentProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import workerUrl from 'pdfjs-dist/legacy/build/pdf.worker.min.mjs?url';
import { type ReactNode, useEffect, useState } from 'react';
import { useRead } from '#renderer/app/use-read.ts';
import { IconButton } from '#renderer/ui/button.tsx';
import { Muted, Row, Stack } from '#renderer/ui/layout.tsx';
import { Loading, Notice } from '#renderer/ui/states.tsx';
import { messageOf } from '#shared/result.ts';
import styles from './files.module.css';

const LONGEST_SIDE_PIXELS = 2000;

GlobalWorkerOptions.workerSrc = workerUrl;

const DATA_URLS = import.meta.glob<string>(
  '../../node_modules/pdfjs-dist/{cmaps,standard_fonts,wasm}/*.{bcmap,pfb,ttf,wasm}',
  {
    query: '?url&no-inline',
    import: 'default',
    eager: true,
    exhaustive: true,
  },
);

/** Gives pdf.js what scanned pages and fonts that are not embedded need. */
class BundledData {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    const url = Object.entries(DATA_URLS).find(([path]) => path.endsWith(`/${filename}`))?.[1];
    if (!url) throw new Error(`${filename} is not part of the app.`);
    return (await fetch(url)).bytes();
  }
}

async function drawPage(pdf: PDFDocumentProxy, number: number): Promise<HTMLCanvasElement> {
  const page = await pdf.getPage(number);
  const natural = page.getViewport({ scale: 1 });
  const viewport = page.getViewport({ scale: LONGEST_SIDE_PIXELS / Math.max(natural.width, natural.height) });
  const canvas = Object.assign(document.createElement('canvas'), { width: viewport.width, height: viewport.height });
  await page.render({ canvas, viewport }).promise;
  const { items } = await page.getTextContent();
  canvas.role = 'img';
  canvas.ariaLabel =
    items
      .map((item) => ('str' in item ? item.str : ''))
      .join(' ')
      .trim() || `Page ${number}`;
  page.cleanup();
  return canvas;
}

function Pages({ pdf }: { pdf: PDFDocumentProxy }): ReactNode {
  const [number, setNumber] = useState(1);
  const { value: canvas, error } = useRead(['pdf-page', pdf.loadingTask.docId, number], () => drawPage(pdf, number));
  return (
    <Stack>
      {pdf.numPages > 1 && (
        <Row>
          <IconButton
            small
            icon={ChevronLeft}
            label="Previous page"
            repeats
            onClick={() => setNumber(Math.max(1, number - 1))}
          />
          <Muted aria-live="polite">
            Page {number} of {pdf.numPages}
          </Muted>
          <IconButton
            small
            icon={ChevronRight}
            label="Next page"
            repeats
            onClick={() => setNumber(Math.min(pdf.numPages, number + 1))}
          />
        </Row>
      )}
      {error && <Notice tone="danger">This page cannot be shown. {error}</Notice>}
      {canvas && <div className={styles.sheet} ref={(sheet) => sheet?.replaceChildren(canvas)} />}
    </Stack>
  );
}

/** Draws one page at a time. Scripts, forms and links in the PDF stay inert. */
export default function PdfPreview({ bytes }: { bytes: Blob }): ReactNode {
  const [opened, setOpened] = useState<{ bytes: Blob; pdf?: PDFDocumentProxy; error?: string }>();
  useEffect(() => {
    const loading = bytes.arrayBuffer().then((data) => getDocument({ data, BinaryDataFactory: BundledData }));
    let isShown = true;
    loading
      .then(({ promise }) => promise)
      .then(
        (pdf) => isShown && setOpened({ bytes, pdf }),
        (thrown) => isShown && setOpened({ bytes, error: messageOf(thrown) }),
      );
    return () => {
      isShown = false;
      void loading.then((task) => task.destroy());
    };
  }, [bytes]);
  if (opened?.bytes !== bytes) return <Loading />;
  if (!opened.pdf)
    return (
      <Notice tone="danger">This PDF cannot be shown ({opened.error}). Save it to open it in another program.</Notice>
    );
  return <Pages pdf={opened.pdf} />;
}
