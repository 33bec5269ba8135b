import { z } from 'zod';
import type { Result } from '../result.ts';
import { method } from './method.ts';

export type SecretPlace = 'keyring' | 'file' | 'memory';

/** A Worklyn account on one server, or the local workspace. */
export interface WorkspaceSummary {
  /** Stable for one server and account, and safe in a file or database name. */
  id: string;
  kind: 'local' | 'server';
  label: string;
  url: string;
  userId: string;
  appId: string;
  allowPlainHttp: boolean;
  /** `expired`: the server answers 401. `missing`: no token is at hand. `locked`: the keyring will not give it. */
  credential: 'present' | 'expired' | 'missing' | 'locked';
  tokenPlace: SecretPlace | 'environment';
}

const serverSchema = z.object({
  url: z.string(),
  appId: z.string(),
  allowPlainHttp: z.boolean().default(false),
  /** Only counts where there is no keyring. */
  privateFile: z.boolean().default(false),
});
export type ServerChoice = z.output<typeof serverSchema>;

const workspaceId = z.string();

export const workspacesMethods = {
  'workspaces.openLocal': method(z.object({ sample: z.boolean() })).returns(),
  'workspaces.setSample': method(z.boolean()).returns(),
  'workspaces.hasKeyring': method(z.void()).returns<boolean>(),
  /** Gives the workspace's id. The code `plainHttp` asks for the user's consent. */
  'workspaces.signIn': method(serverSchema.extend({ token: z.string() })).returns<Result<string>>(),
  /** Opens the browser, and answers once the user has approved there. */
  'workspaces.signInByLink': method(serverSchema.extend({ signInUrl: z.string() })).returns<Result<string>>(),
  'workspaces.cancelLink': method(z.void()).returns(),
  'workspaces.show': method(workspaceId).returns(),
  /** Asks a locked keyring again. */
  'workspaces.unlock': method(workspaceId).returns<boolean>(),
  /** Moves a token that is only in memory to the keyring or, with none, to a private file. */
  'workspaces.keepToken': method(workspaceId).returns(),
  'workspaces.signOut': method(z.object({ id: workspaceId, erase: z.boolean() })).returns(),
};

export type WorkspacesStates = {
  workspaces: {
    all: WorkspaceSummary[];
    shownId: string | undefined;
    /** A server named by the environment, until it has said which account the token belongs to. */
    connecting?: { url: string; error?: string };
  };
  localWorkspace: { url: string; tokenFile: string; hasSample: boolean } | undefined;
};
