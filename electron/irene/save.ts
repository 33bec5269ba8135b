import { type Result, success } from '#shared/result.ts';
import type { Desktop } from '../services.ts';
import { diskFailure, writeStream } from '../workspace/files/disk.ts';

/** Writes only where the user points; `name` is no more than a suggestion. False when the user cancels. */
export async function save(
  desktop: Pick<Desktop, 'pickSavePath'>,
  name: string,
  open: () => Promise<Result<Parameters<typeof writeStream>[1]>>,
): Promise<Result<boolean>> {
  const target = await desktop.pickSavePath(name);
  if (!target) return success(false);
  const content = await open();
  if (!content.ok) return content;
  return writeStream(target, content.value).then(() => success(true), diskFailure);
}
