import { existsSync } from 'node:fs';
import { readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { attempt, filterAsync, pick } from 'es-toolkit';
import { parse, stringify } from 'smol-toml';
import { z } from 'zod';
import { ancestry } from '../../../storage/paths.ts';
import { readInstructionFile } from '../../instructions/instruction-files.ts';
import { listInside, readInside, realPathInside } from '../../instructions/read-inside.ts';
import type { LaunchRequest } from '../driver.ts';
import type { UserConfig } from './user-config.ts';

// Codex reads a project's instructions and subagents only if it also trusts its settings, so the app reads them for it.

const INSTRUCTION_NAMES = ['AGENTS.override.md', 'AGENTS.md'];
const SKILL_FOLDERS = ['.agents/skills', '.codex/skills'];
const DEFAULT_INSTRUCTION_BYTES = 32 * 1024;
/** The rest of a subagent's file could change its sandbox, or start programs. */
const SUBAGENT_SETTINGS = ['model', 'model_reasoning_effort', 'model_verbosity'];

const subagentSchema = z.looseObject({
  name: z.string().regex(/^[\w -]+$/),
  description: z.string(),
  developer_instructions: z.string().default(''),
});

/** From the project's root down to `folder`. */
export function projectFolders(folder: string, markers = ['.git']): string[] {
  const above = ancestry(folder);
  const root = above.findIndex((path) => markers.some((marker) => existsSync(join(path, marker))));
  return above.slice(0, Math.max(root, 0) + 1).reverse();
}

/** Empty for a file that is missing, damaged or outside `root`. */
export async function readToml(root: string, path: string): Promise<Record<string, unknown>> {
  const text = await readInside(root, path);
  return attempt(() => parse(text ?? ''))[1] ?? {};
}

/** One file for each of `folders`, in the form and within the size that Codex itself uses. */
export async function readInstructions(folder: string, folders: string[], config: UserConfig): Promise<string> {
  const names = [...INSTRUCTION_NAMES, ...(config.project_doc_fallback_filenames ?? [])];
  const files = await Promise.all(
    folders.map(async (directory) => {
      const candidates = await Promise.all(names.map((name) => readInstructionFile(folder, directory, name)));
      return candidates.find(Boolean)?.text ?? [];
    }),
  );
  const limit = config.project_doc_max_bytes ?? DEFAULT_INSTRUCTION_BYTES;
  const text = Buffer.from(files.flat().join('\n\n')).subarray(0, limit).toString();
  return text && `# AGENTS.md instructions for ${folder}\n\n<INSTRUCTIONS>\n${text}\n</INSTRUCTIONS>`;
}

/** The project's folders of skills, apart from any with a link that leads out of the project. */
export async function findSkillRoots(folders: string[]): Promise<string[]> {
  const [top = ''] = folders;
  const roots = folders
    .flatMap((folder) => SKILL_FOLDERS.map((name) => join(folder, name)))
    .filter((root) => existsSync(root));
  const staysInside = async (root: string): Promise<boolean> => {
    const entries = await readdir(root, { recursive: true, withFileTypes: true });
    const links = entries
      .filter((entry) => entry.isSymbolicLink())
      .map(({ parentPath, name }) => join(parentPath, name));
    return (await Promise.all([root, ...links].map((path) => realPathInside(top, path)))).every(Boolean);
  };
  return filterAsync(roots, (root) => staysInside(root).catch(() => false));
}

/** Copies the project's subagents, and gives Codex's `agents` setting for them. Each also gets `instructions`. */
export async function copySubagents(
  { confinement }: LaunchRequest,
  folders: string[],
  instructions: string,
): Promise<Record<string, object>> {
  const agents: Record<string, object> = {};
  for (const root of folders) {
    const directory = join(root, '.codex/agents');
    for (const file of (await listInside(root, directory)).filter((name) => name.endsWith('.toml'))) {
      const subagent = subagentSchema.safeParse(await readToml(root, join(directory, file))).data;
      if (!subagent) continue;
      const copy = join(confinement.scratch, `subagent-${subagent.name}.toml`);
      const developer_instructions = [subagent.developer_instructions, instructions].join('\n\n').trim();
      await writeFile(copy, stringify({ ...pick(subagent, SUBAGENT_SETTINGS), developer_instructions }));
      agents[subagent.name] = { description: subagent.description, config_file: copy };
    }
  }
  return agents;
}
