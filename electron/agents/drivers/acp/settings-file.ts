import stripJsonComments from 'strip-json-comments';
import { parseJson } from '#shared/parse-json.ts';
import { readInside } from '../../instructions/read-inside.ts';
import { toolInputSchema } from '../common.ts';

/** JSON with comments, from a file that really lies in `root`. Anything else reads as empty. */
export async function readSettings(root: string, file: string): Promise<Record<string, unknown>> {
  const text = (await readInside(root, file)) ?? '';
  return parseJson(stripJsonComments(text, { trailingCommas: true }), toolInputSchema) ?? {};
}
