import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { attempt } from 'es-toolkit';
import { z } from 'zod';
import { firstScreenSchema } from '#shared/ipc/replica.ts';
import { parseJson } from '#shared/parse-json.ts';
import { onErase } from '../../connections/on-erase.ts';
import type { Workspace, Workspaces } from '../../connections/workspace.ts';
import type { Ipc } from '../../services.ts';

const fileOf = ({ folder }: Workspace): string => join(folder, 'first-screen.json');
const storedSchema = firstScreenSchema.extend({ version: z.literal(1) });

/** Keeps the list on screen for the next launch. It is only a copy, so one that cannot be read is passed over. */
export function serveFirstScreen(ipc: Ipc, workspaces: Workspaces): void {
  let writing: Promise<unknown> = Promise.resolve();
  workspaces.each((workspace) => {
    const erase = (): void => rmSync(fileOf(workspace), { force: true });
    onErase(workspace, () => void writing.then(erase));
  });

  ipc.handle('replica.firstScreen', () => {
    const { shownId } = workspaces.store.getState();
    if (shownId === undefined) return undefined;
    const [, text] = attempt(() => readFileSync(fileOf(workspaces.get(shownId)), 'utf8'));
    return parseJson(text ?? '', storedSchema);
  });

  ipc.handle('replica.keepFirstScreen', async ({ workspaceId, screen }) => {
    const file = fileOf(workspaces.get(workspaceId));
    const write = async (): Promise<void> =>
      screen
        ? writeFile(file, JSON.stringify({ version: 1, ...screen }), { mode: 0o600, fsync: false })
        : rmSync(file, { force: true });
    // A list that could not be kept must not leave an older one to be drawn.
    writing = writing.then(write).catch(() => attempt(() => rmSync(file, { force: true })));
    await writing;
  });
}
