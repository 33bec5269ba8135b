import { join } from 'node:path';
import { z } from 'zod';
import { perWorkspace } from '../connections/per-workspace.ts';
import type { Workspaces } from '../connections/workspace.ts';
import type { Platform } from '../services.ts';
import { openJsonFile } from '../storage/json-file.ts';
import { announce } from './announce.ts';

const REMEMBERED = 5000;

/** The page knows what is due, and the main process remembers what it has said, also when IndexedDB is wiped. */
export function serveDueNotices({ ipc, desktop }: Pick<Platform, 'ipc' | 'desktop'>, workspaces: Workspaces): void {
  const announcedIn = perWorkspace(workspaces, ({ folder }) =>
    openJsonFile(join(folder, 'due.json'), {
      version: 1,
      schema: z.object({ keys: z.array(z.string()) }),
      initial: { keys: [] },
    }),
  );

  ipc.handle('home.announceDue', ({ workspaceId, tasks }) => {
    const file = announcedIn(workspaceId);
    const announced = new Set(file.getState().keys);
    const fresh = tasks.filter(({ key }) => !announced.has(key));
    if (fresh.length === 0) return;
    file.update({ keys: [...announced, ...fresh.map(({ key }) => key)].slice(-REMEMBERED) });
    const notices = fresh
      .filter(({ isKnown }) => !isKnown)
      .map(({ title, route }) => ({ title: 'Task due', body: title, route }));
    announce(desktop, workspaceId, notices, {
      title: 'Several tasks are due',
      body: 'See them under Today.',
      route: '/list/today',
    });
  });
}
