import { toJsxRuntime } from 'hast-util-to-jsx-runtime';
import { common, createLowlight } from 'lowlight';
import type { ReactNode } from 'react';
import { Fragment, jsx, jsxs } from 'react/jsx-runtime';

/** Past this a chunk is minified or generated, and not worth a stall. */
const LONGEST_CHUNK = 12_000;

const lowlight = createLowlight(common);

export function highlight(code: string, language: string): ReactNode {
  if (code.length > LONGEST_CHUNK || !lowlight.registered(language)) return code;
  return toJsxRuntime(lowlight.highlight(language, code), { Fragment, jsx, jsxs });
}
