import { join } from 'node:path';
import { z } from 'zod';
import { entriesOf } from '../../confinement/files.ts';
import type { Installation } from '../driver.ts';

const names = z.array(z.string()).nullish();

/** What the app needs of the settings that Codex has gathered from the user's own files. */
export const userConfigSchema = z.object({
  developer_instructions: z.string().nullish(),
  model_provider: z.string().nullish(),
  project_doc_fallback_filenames: names,
  project_doc_max_bytes: z.number().nullish(),
  project_root_markers: names,
  shell_environment_policy: z
    .object({
      exclude: names,
      include_only: names,
      filters: z.record(z.string(), z.string()).nullish(),
      set: z.record(z.string(), z.string()).nullish(),
    })
    .nullish(),
});
export type UserConfig = z.infer<typeof userConfigSchema>;

export function codexHome({ env, home }: Installation): string {
  return env.CODEX_HOME || join(home, '.codex');
}

/** Whether the user has rules that let some commands run with no question. */
export function hasCommandRules(installation: Installation): boolean {
  return [join(codexHome(installation), 'rules'), '/etc/codex/rules'].some((folder) => entriesOf(folder).length > 0);
}

/** `value` as Codex takes it after `--config`, which is TOML on one line. */
export function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(',')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const entries = Object.entries(value).filter(([, each]) => each !== undefined && each !== null);
  return `{${entries.map(([key, each]) => `${JSON.stringify(key)}=${inlineToml(each)}`).join(',')}}`;
}
