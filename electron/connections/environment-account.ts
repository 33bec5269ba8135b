import { createBackoff } from '#shared/http/backoff.ts';
import { isTemporary } from '#shared/http/call.ts';
import type { LaunchOptions } from '../launch-options.ts';
import { type AccountsFile, fingerprintOf } from './accounts-file.ts';
import type { Registry } from './registry.ts';
import type { ServerAccounts } from './server-accounts.ts';
import { parseServer, parseToken } from './worklyn-endpoint.ts';

interface Parts {
  file: AccountsFile;
  accounts: ServerAccounts;
  registry: Registry;
}

/**
 * Opens the account that `WORKLYN_URL` and `WORKLYN_TOKEN` name, and shows it unless another is shown.
 * A token seen before opens at once, network or not; a new one waits for the server to name its account.
 * Bad variables throw.
 */
export function openEnvironmentAccount(
  given: NonNullable<LaunchOptions['worklyn']>,
  { file, accounts, registry }: Parts,
): void {
  const server = parseServer(given);
  if (!server.ok) {
    throw new Error(
      `WORKLYN_URL: ${server.error}${server.code === 'plainHttp' ? ' Use HTTPS, or add --allow-http.' : ''}`,
    );
  }
  const token = parseToken(given.token);
  if (!token.ok) throw new Error(`WORKLYN_TOKEN: ${token.error}`);
  const { url } = server.value;
  const fingerprint = fingerprintOf(url, token.value);
  const open = (userId: string): void => {
    const id = accounts.openWithToken({ ...server.value, userId }, token.value);
    registry.store.setState(({ shownId = id }) => ({ shownId, connecting: undefined }));
  };

  const askServer = async (): Promise<void> => {
    const backoff = createBackoff();
    registry.store.setState({ connecting: { url } });
    for (;;) {
      const owner = await accounts.whoOwns(server.value, token.value);
      if (owner.ok) {
        open(owner.value);
        file.update({ tokenOwners: { ...file.getState().tokenOwners, [fingerprint]: owner.value } });
        return;
      }
      const refused = owner.status === 401;
      const error = refused ? 'The server does not accept WORKLYN_TOKEN with WORKLYN_APP_ID.' : owner.error;
      registry.store.setState({ connecting: { url, error } });
      if (refused || !isTemporary(owner)) return;
      await backoff.wait(new AbortController().signal);
    }
  };

  const knownOwner = file.getState().tokenOwners[fingerprint];
  if (knownOwner) open(knownOwner);
  else void askServer();
}
