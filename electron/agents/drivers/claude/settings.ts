import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '#shared/parse-json.ts';
import { readInside } from '../../instructions/read-inside.ts';
import type { Installation } from '../driver.ts';

const list = z.array(z.string()).catch([]);
const section = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).catch(z.object(shape).parse({}));
const hookGroupSchema = z.looseObject({ matcher: z.string().optional(), hooks: z.array(z.looseObject({})) });

/** Of `permissions` and `sandbox`, only what restricts is kept. Claude Code would add the rest to the folder's level. */
const settingsSchema = z.looseObject({
  permissions: section({ deny: list, ask: list }),
  sandbox: section({
    filesystem: section({ denyRead: list, denyWrite: list }),
    network: section({ deniedDomains: list }),
    /** Without it, the sandbox cannot start in some containers. */
    enableWeakerNestedSandbox: z.boolean().optional().catch(undefined),
  }),
  hooks: z.record(z.string(), z.array(hookGroupSchema).catch([])).catch({}),
  env: z.record(z.string(), z.coerce.string()).catch({}),
  claudeMdExcludes: list,
});
export type Settings = z.infer<typeof settingsSchema>;

export interface SettingsFile {
  file: string;
  /** What a rule's `/path` starts from. */
  base: string;
  settings: Settings;
}

export function configFolder({ env, home }: Installation): string {
  return env.CLAUDE_CONFIG_DIR || join(home, '.claude');
}

export function readOwnFile(file: string): Promise<string> {
  return readFile(file).then(
    (bytes) => new TextDecoder().decode(bytes),
    () => '',
  );
}

function parseSettings(text = ''): Settings {
  return parseJson(text, settingsSchema) ?? settingsSchema.parse({});
}

export async function readUserSettings(installation: Installation): Promise<SettingsFile> {
  const base = configFolder(installation);
  const file = join(base, 'settings.json');
  return { file, base, settings: parseSettings(await readOwnFile(file)) };
}

export function readFolderSettings(folder: string, installation: Installation): Promise<SettingsFile[]> {
  const files = ['settings.json', 'settings.local.json']
    .map((name) => join(folder, '.claude', name))
    .filter((file) => file !== join(configFolder(installation), 'settings.json'));
  return Promise.all(
    files.map(async (file) => ({ file, base: folder, settings: parseSettings(await readInside(folder, file)) })),
  );
}

/** Rules are gitignore patterns in which `//` is the root, and `C:\` is `//c/`. */
function patternOf(path: string): string {
  const posix =
    process.platform === 'win32'
      ? path.replace(/^(\w):/, (_, drive) => `/${drive.toLowerCase()}`).replaceAll('\\', '/')
      : path;
  return `/${posix.replace(/[\\[\]*?]/g, '\\$&')}`;
}

export function readRule(path: string): string {
  return `Read(${patternOf(path)})`;
}

/** The rules of all the files, in a form that means the same in a file elsewhere. */
export function rulesOf(files: SettingsFile[], kind: 'deny' | 'ask'): string[] {
  return files.flatMap(({ base, settings }) =>
    settings.permissions[kind].map((rule) =>
      rule.replace(/^(Read|Edit|Write)\((?=\/(?!\/))/, (start) => start + patternOf(base)),
    ),
  );
}
