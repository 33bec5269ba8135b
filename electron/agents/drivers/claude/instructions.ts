import { dirname, join, matchesGlob, parse, relative } from 'node:path';
import { ancestry, isWithin } from '../../../storage/paths.ts';
import { parseFrontMatter } from '../../instructions/definitions.ts';
import { type InstructionFile, readInstructionFile, withImports } from '../../instructions/instruction-files.ts';
import { listInside } from '../../instructions/read-inside.ts';
import type { Installation } from '../driver.ts';
import { configFolder } from './settings.ts';

// Claude Code reads a project's instructions only together with its settings, which can run code, and it follows
// links out of the folder. So the app finds the same files itself, and hands over their text.

const CLAUDE_FILES = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'];
/** Read where the project has none of the above. */
const SHARED_FILES = ['AGENTS.md', '.claude/AGENTS.md'];

interface Found extends InstructionFile {
  /** Its imports must lie in here. */
  root: string;
  /** Set for a rule that applies only to some files. */
  appliesTo?(path: string): boolean;
}

export interface Instructions {
  /** What the model is given before the first message. */
  atStart: string;
  /** What applies to the file `path` and was not yet given to `reader`, which is the agent or one of its subagents. */
  forFile(path: string, reader: string): Promise<string>;
  /** After the conversation was summed up, what came with a file is gone from it. */
  forget(): void;
}

/** As in `.gitignore`, a pattern with no slash matches at any depth, and one that names a folder covers its files. */
function matcherOf(paths: unknown, base: string): Found['appliesTo'] {
  const patterns = [paths ?? []].flat().flatMap((each) => String(each).split(/,\s*(?![^{]*})/));
  if (patterns.length === 0 || patterns.includes('**')) return undefined;
  const globs = patterns.map((each) => (each.includes('/') ? each.replace(/^\/|\/$/g, '') : `**/${each}`));
  return (path) => globs.some((glob) => [glob, `${glob}/**`].some((each) => matchesGlob(relative(base, path), each)));
}

async function readNamed(root: string, directory: string, names: string[]): Promise<Found[]> {
  const files = await Promise.all(names.map((name) => readInstructionFile(root, directory, name)));
  return files.flatMap((file) => (file ? [{ ...file, root }] : []));
}

/** `base` is what the rules' patterns start from. */
async function readRules(root: string, directory: string, rules: string, base = directory): Promise<Found[]> {
  const names = await listInside(isWithin(directory, root) ? root : directory, join(directory, rules));
  const paths = names.filter((name) => name.endsWith('.md')).map((name) => join(rules, name));
  return Promise.all(
    (await readNamed(root, directory, paths)).map(async (file) => {
      const { attributes, body } = await parseFrontMatter(file.text);
      return { ...file, text: body, appliesTo: matcherOf(attributes.paths, base) };
    }),
  );
}

export async function readInstructions(
  folder: string,
  installation: Installation,
  excluded: string[],
): Promise<Instructions> {
  const { home } = installation;
  const config = configFolder(installation);
  const anywhere = parse(config).root;
  const directories = ancestry(folder).reverse();
  const inProject = await Promise.all(directories.map((directory) => readNamed(folder, directory, CLAUDE_FILES)));
  const hasOwn = inProject.flat().some(({ path }) => dirname(path) !== config);

  async function readDirectory(directory: string): Promise<Found[]> {
    const own = inProject[directories.indexOf(directory)] ?? (await readNamed(folder, directory, CLAUDE_FILES));
    const shared = hasOwn || own.length > 0 ? [] : readNamed(folder, directory, SHARED_FILES);
    return (await Promise.all([own, shared, readRules(folder, directory, '.claude/rules')])).flat();
  }

  async function write(files: Found[], seen: Set<string>): Promise<string> {
    const parts: InstructionFile[] = [];
    for (const file of files.filter(({ path }) => !excluded.some((glob) => matchesGlob(path, glob)))) {
      parts.push(...(await withImports(file.root, file, { seen, home })));
    }
    return parts.map(({ path, text }) => `Contents of ${path}:\n\n${text.trim()}`).join('\n\n');
  }

  const users = [readNamed(anywhere, config, ['CLAUDE.md']), readRules(anywhere, config, 'rules', folder)];
  const found = (await Promise.all([...users, ...directories.map(readDirectory)])).flat();
  const seenAtStart = new Set<string>();
  const seenBy = new Map<string, Set<string>>();
  return {
    atStart: await write(
      found.filter(({ appliesTo }) => !appliesTo),
      seenAtStart,
    ),
    async forFile(path, reader) {
      if (!isWithin(path, folder)) return '';
      const below = ancestry(dirname(path)).filter((directory) => directory.length > folder.length);
      const nested = (await Promise.all(below.reverse().map(readDirectory))).flat();
      const seen = seenBy.get(reader) ?? new Set(seenAtStart);
      seenBy.set(reader, seen);
      return write(
        [...found, ...nested].filter(({ appliesTo }) => appliesTo?.(path) ?? true),
        seen,
      );
    },
    forget: () => seenBy.clear(),
  };
}
