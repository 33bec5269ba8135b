import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { z } from 'zod';
import { openJsonFile } from '../../storage/json-file.ts';

export interface Identity {
  id(): string;
  /** For when another account turns out to hold the id. */
  renew(): void;
}

/** Each workspace knows this computer by an id of its own, since a server gives an id to one account only. */
export function openIdentity(workspaceFolder: string): Identity {
  const file = openJsonFile(join(workspaceFolder, 'device.json'), {
    version: 1,
    schema: z.object({ id: z.string() }),
    initial: { id: '' },
  });
  const renew = (): void => file.update({ id: randomUUID() });
  if (!file.getState().id) renew();
  return { id: () => file.getState().id, renew };
}
