import { join } from 'node:path';
import { omit } from 'es-toolkit';
import { z } from 'zod';
import type { SecretPlace } from '#shared/ipc/workspaces.ts';
import type { Platform } from '../services.ts';
import { openJsonFile } from '../storage/json-file.ts';

const schema = z.object({
  secrets: z.record(z.string(), z.object({ place: z.enum(['keyring', 'file']), value: z.string() })),
});

export type SecretReading = { state: 'present'; secret: string } | { state: 'missing' | 'locked' };

export interface Secrets {
  /** Uses the keyring. With none, the secret stays in memory, unless the user chose a private file. */
  save(name: string, secret: string, choice: { privateFile: boolean }): void;
  /** A locked keyring is asked again on each call, and what it holds is never erased for that. */
  read(name: string): SecretReading;
  placeOf(name: string): SecretPlace;
  remove(name: string): void;
}

export function openSecrets({ profile, keyring }: Pick<Platform, 'profile' | 'keyring'>): Secrets {
  const file = openJsonFile(join(profile, 'secrets.json'), { version: 1, schema, initial: { secrets: {} } });
  const known = new Map<string, { secret: string; place: SecretPlace }>();

  function store(name: string, place: 'keyring' | 'file', value: string): void {
    file.update({ secrets: { ...file.getState().secrets, [name]: { place, value } } });
  }

  function remove(name: string): void {
    known.delete(name);
    file.update({ secrets: omit(file.getState().secrets, [name]) });
  }

  return {
    save(name, secret, { privateFile }) {
      const place = keyring.isAvailable() ? 'keyring' : privateFile ? 'file' : 'memory';
      if (place !== 'memory') store(name, place, place === 'keyring' ? keyring.encrypt(secret) : secret);
      else if (file.getState().secrets[name]?.place === 'file') remove(name);
      known.set(name, { secret, place });
    },
    read(name) {
      const stored = file.getState().secrets[name];
      if (stored && !known.has(name)) {
        try {
          const { place, value } = stored;
          known.set(name, { place, secret: place === 'keyring' ? keyring.decrypt(value) : value });
        } catch {
          return { state: 'locked' };
        }
      }
      const secret = known.get(name)?.secret;
      return secret === undefined ? { state: 'missing' } : { state: 'present', secret };
    },
    placeOf: (name) => (known.get(name) ?? file.getState().secrets[name])?.place ?? 'memory',
    remove,
  };
}
