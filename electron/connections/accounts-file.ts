import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { z } from 'zod';
import { type JsonFile, openJsonFile } from '../storage/json-file.ts';

const accountSchema = z.object({ url: z.url(), userId: z.string(), appId: z.string(), allowPlainHttp: z.boolean() });
export type Account = z.infer<typeof accountSchema>;

const schema = z.object({
  accounts: z.array(accountSchema),
  shownId: z.string().optional(),
  /** From a token's fingerprint to its account, so that a start with no network finds its replica. */
  tokenOwners: z.record(z.string(), z.string()),
});
export type AccountsFile = JsonFile<z.infer<typeof schema>>;

const digest = (...parts: string[]): string => createHash('sha256').update(JSON.stringify(parts)).digest('hex');

export const workspaceIdOf = ({ url, userId }: Pick<Account, 'url' | 'userId'>): string =>
  digest(url, userId).slice(0, 20);

export const fingerprintOf = (url: string, token: string): string => digest('token', url, token);

export function openAccountsFile(profile: string): AccountsFile {
  return openJsonFile(join(profile, 'accounts.json'), {
    version: 1,
    schema,
    initial: { accounts: [], tokenOwners: {} },
  });
}
