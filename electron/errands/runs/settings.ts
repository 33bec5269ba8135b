import { realpathSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { attempt } from 'es-toolkit';
import { type ComputerSettings, computerSettingsSchema } from '#shared/ipc/errands.ts';
import { type JsonFile, openJsonFile } from '../../storage/json-file.ts';
import type { Places } from '../folders/policy.ts';

export type Settings = JsonFile<ComputerSettings>;

export function realHome({ home }: Places): string {
  return attempt(() => realpathSync.native(home))[1] ?? home;
}

export function openSettings(places: Places): Settings {
  return openJsonFile(join(places.profile, 'computer.json'), {
    version: 1,
    schema: computerSettingsSchema,
    initial: {
      name: hostname().replace(/\.local$/, '') || 'This computer',
      paused: false,
      askFirst: false,
      concurrency: 3,
      folders: [{ path: realHome(places), access: 'default' }],
      trusted: [],
      folderOptions: [],
      customAgents: [],
    },
  });
}
