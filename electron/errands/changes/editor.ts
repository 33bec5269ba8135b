import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename, dirname, join } from 'node:path';
import which from 'which';
import { failure, type Result, success } from '#shared/result.ts';
import { type Environment, splitPath } from '../../agents/environment.ts';
import { isFolder, isWithin, realPathOf } from '../../storage/paths.ts';
import { lookInto } from './undo/disk.ts';

// The system's way to open a file would run a script, a launcher or an installer. A text editor is named instead.

const EDITORS = ['code', 'cursor', 'codium', 'zed', 'subl', 'kate', 'gnome-text-editor', 'gedit', 'mousepad', 'xed'];
const SYSTEM_EDITOR: Record<string, string[]> = { darwin: ['open', '-t'], win32: ['notepad.exe'] };
/** An editor takes these as a project, whose settings can name programs. */
const PROJECT_FILE = /\.(code-workspace|sublime-project|sublime-workspace|kateproject)$/i;

function findEditor(folder: string, env: Environment): string[] | undefined {
  const preferred = [env.VISUAL, env.EDITOR].map((command) => basename(command?.trim().split(' ')[0] ?? ''));
  const names = [...preferred.filter((name) => EDITORS.includes(name)), ...EDITORS];
  const places = splitPath(env.PATH).filter((place) => !isWithin(place, folder));
  for (const [name = '', ...args] of [...names.map((each) => [each]), SYSTEM_EDITOR[process.platform] ?? []]) {
    const found = places.flatMap((place) => (name && which.sync(join(place, name), { nothrow: true })) || []);
    // A batch file would need a shell, which would read the file's name as a command line.
    const program = found.find((path) => !/\.(cmd|bat)$/i.test(path));
    if (program) return [program, ...args];
  }
  return undefined;
}

/** Opens the file in a text editor. Where there is none, or that would not be safe, it is passed to `reveal`. */
export async function openInEditor(
  { folder, path, env }: { folder: string; path: string; env: Environment },
  reveal: (file: string) => void,
): Promise<Result> {
  const file = join(folder, path);
  if (!lookInto(folder)(path).entry) return failure('notFound', 'That file is no longer in the folder.');
  const isPlain = (await realPathOf(file)) === file && !(await isFolder(file)) && !PROJECT_FILE.test(file);
  const [program, ...args] = (isPlain && findEditor(folder, env)) || [];
  if (program) {
    const editor = spawn(program, [...args, file], { cwd: dirname(program), env, detached: true, stdio: 'ignore' });
    editor.unref();
    await once(editor, 'spawn');
  } else reveal(file);
  return success();
}
