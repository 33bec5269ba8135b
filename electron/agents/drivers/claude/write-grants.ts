import { lstat, mkdir, rm, rmdir, utimes, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { noop } from 'es-toolkit';

// Claude Code's own way to a path outside the folder is to leave the sandbox, which would show it all of home.
// So a command names the paths that it needs, and the sandbox is widened by those for that one command.

export const HOW_TO_ASK = `Commands run in a sandbox that hides the user's other files, and what they write outside the working directory fails or is thrown away. To ask the user for such a write, begin the command with one comment line for each path, such as \`# write: /absolute/file\` or \`# write: /absolute/directory/\`. A missing one is made empty before the command runs. Never set dangerouslyDisableSandbox.`;

export function declaredWrites(command: string): string[] {
  const heading = /^(\s*#.*\n)*/.exec(command)?.[0] ?? '';
  return [...heading.matchAll(/^\s*#\s*write:(.+)$/gim)].map(([, path = '']) => path.trim());
}

/** Only what exists can be mounted. Gives the way to take it back if the command then leaves it alone. */
async function makeIfMissing({ path, isFolder }: GrantedPath): Promise<() => Promise<void>> {
  if (await lstat(path).catch(noop)) return async () => {};
  await mkdir(isFolder ? path : dirname(path), { recursive: true });
  if (!isFolder) await writeFile(path, '', { flag: 'wx' });
  await utimes(path, 0, 0);
  return async () => {
    if ((await lstat(path)).mtimeMs === 0) await (isFolder ? rmdir(path) : rm(path));
  };
}

export interface GrantedPath {
  path: string;
  isFolder: boolean;
}

export interface WriteGrants {
  /** Resolves when the command may start. One with paths runs alone, so that no other shares them. */
  begin(id: string, paths: GrantedPath[]): Promise<void>;
  /** The command has ended. With no id, they all have. */
  end(id?: string): void;
  /** Resolves once every grant is taken back, and rejects for good if one could not be. */
  revoked(): Promise<void>;
}

export function createWriteGrants(applyToSandbox: (granted: string[]) => Promise<unknown>): WriteGrants {
  const running = new Map<string, PromiseWithResolvers<void>>();
  let lastRevoked = Promise.resolve();

  function begin(id: string, paths: GrantedPath[]): Promise<void> {
    const others = [...running.values()].map(({ promise }) => promise);
    const ended = Promise.withResolvers<void>();
    running.set(id, ended);
    if (paths.length === 0) return lastRevoked;
    const before = lastRevoked;
    const undos: (() => Promise<void>)[] = [];
    const granted = Promise.all([before, ...others]).then(async () => {
      if (!running.has(id)) return;
      for (const path of paths) undos.push(await makeIfMissing(path));
      await applyToSandbox(paths.map(({ path }) => path));
    });
    lastRevoked = Promise.all([before, granted.catch(noop), ended.promise]).then(async () => {
      await applyToSandbox([]);
      await Promise.allSettled(undos.map((undo) => undo()));
    });
    lastRevoked.catch(noop);
    return granted;
  }

  return {
    begin,
    end(id) {
      for (const each of id ? [id] : [...running.keys()]) {
        running.get(each)?.resolve();
        running.delete(each);
      }
    },
    revoked: () => lastRevoked,
  };
}
