import type { Result } from '#shared/result.ts';
import type { LaunchOptions } from '../launch-options.ts';
import type { LocalHost } from '../local/host.ts';
import { factsOf } from '../log-facts.ts';
import type { Platform } from '../services.ts';
import { openAccountsFile } from './accounts-file.ts';
import { openEnvironmentAccount } from './environment-account.ts';
import { tokenByLink } from './link-flow.ts';
import { createLocalWorkspace } from './local-workspace.ts';
import { createRegistry } from './registry.ts';
import { openSecrets, type Secrets } from './secrets.ts';
import { createServerAccounts } from './server-accounts.ts';
import { announceLostSignIns } from './sign-in-notices.ts';
import { createTransport } from './transport.ts';
import { parseServer } from './worklyn-endpoint.ts';
import type { Workspaces } from './workspace.ts';

export interface Connections {
  workspaces: Workspaces;
  secrets: Secrets;
  localHost: LocalHost;
}

/** Opens every workspace that this profile or this launch names, without waiting for the network. */
export function startConnections(platform: Platform, options: LaunchOptions): Connections {
  const { ipc, fetchFor } = platform;
  const file = openAccountsFile(platform.profile);
  const secrets = openSecrets(platform);
  const registry = createRegistry(platform);
  const accounts = createServerAccounts({ fetchFor, file, secrets, registry });
  const local = createLocalWorkspace(platform, registry);
  let linking: AbortController | undefined;

  function show(id: string): void {
    registry.store.setState({ shownId: registry.get(id).id });
    if (file.getState().shownId !== id) file.update({ shownId: id });
  }

  function showIfSignedIn(signedIn: Result<string>): Result<string> {
    if (signedIn.ok) show(signedIn.value);
    return signedIn;
  }

  for (const account of file.getState().accounts) accounts.openSaved(account);
  const wantsLocal = options.local || (options.headless && !options.worklyn && file.getState().accounts.length === 0);
  if (wantsLocal || local.host.isCreated) {
    // Each request opens it again, and says why when it cannot.
    local.host.open({ sample: true }).catch((thrown) => platform.log.error('local workspace failed', factsOf(thrown)));
    local.list();
  }
  const shownId = wantsLocal ? local.host.id : file.getState().shownId;
  if (shownId && registry.summaryOf(shownId)) show(shownId);
  if (options.worklyn) {
    // No other workspace may pass for the one that was asked for, on screen or in `--status`, while that is opened.
    if (!options.local) registry.store.setState({ shownId: undefined });
    openEnvironmentAccount(options.worklyn, { file, accounts, registry });
  }
  if (!options.doctor && !options.exportFile) announceLostSignIns(platform, registry);

  ipc.publish('workspaces', registry.store);
  ipc.handle('workspaces.show', show);
  ipc.handle('workspaces.openLocal', async (choice) => {
    await local.host.open(choice);
    local.list();
    show(local.host.id);
  });
  ipc.handle('workspaces.hasKeyring', platform.keyring.isAvailable);
  ipc.handle('workspaces.keepToken', accounts.keepToken);
  ipc.handle('workspaces.signOut', accounts.signOut);
  ipc.handle('workspaces.unlock', accounts.unlock);
  ipc.handle('workspaces.signIn', ({ token, ...choice }) => accounts.signIn(choice, token).then(showIfSignedIn));
  ipc.handle('workspaces.cancelLink', () => linking?.abort());
  ipc.handle('workspaces.signInByLink', async ({ signInUrl, ...choice }) => {
    const server = parseServer(choice);
    if (!server.ok) return server;
    const service = signInUrl.trim() ? parseServer({ ...choice, url: signInUrl }) : server;
    if (!service.ok) return service;
    linking?.abort();
    linking = new AbortController();
    const transport = createTransport(fetchFor('app'), () => ({ ...service.value, headers: {} }));
    const { appId } = server.value;
    const token = await tokenByLink(transport, { appId, openLink: platform.desktop.openLink, signal: linking.signal });
    return token.ok ? showIfSignedIn(await accounts.signIn(choice, token.value)) : token;
  });

  return { workspaces: registry, secrets, localHost: local.host };
}
