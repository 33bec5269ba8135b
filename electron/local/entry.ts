import { join } from 'node:path';
import { isDamage, markSuspect } from '../storage/integrity.ts';
import { damageEvents } from '../storage/set-aside.ts';
import { checkStores } from '../storage/stores.ts';
import { remoteAgents } from './agent-bridge.ts';
import { backUp, listBackups, placesIn, rotate } from './backups/back-up.ts';
import { WORKLYN_DATABASE } from './backups/layout.ts';
import { prepare } from './backups/recover.ts';
import { restore } from './backups/restore.ts';
import { type Commands, openChannel, type Port, type Reports } from './channel.ts';
import type { Listener } from './http/listen.ts';
import { addSample, hasSample, removeSample } from './worklyn/sample/sample.ts';
import { serveWorklyn, type WorklynServer } from './worklyn/server.ts';

/** Electron gives a utility process this channel to the main process. */
const { parentPort } = process as unknown as {
  parentPort: {
    postMessage(message: unknown): void;
    on(event: 'message', listener: (event: { data: unknown }) => void): void;
  };
};

const port: Port = {
  postMessage: (message) => parentPort.postMessage(message),
  on: (event, listener) => parentPort.on(event, ({ data }) => listener(data)),
};
const agents = remoteAgents(port);
let running: { worklyn: WorklynServer; userId: string } | undefined;
let irene: Listener | undefined;

function onFault(folder: string, thrown: unknown): void {
  const { errstr, code, name } = Object(thrown);
  void main.onFault.asEvent(String(errstr ?? code ?? name));
  if (!isDamage(thrown)) return;
  // The main process starts another server, which recovers the database first.
  markSuspect(join(folder, WORKLYN_DATABASE));
  process.exit(1);
}

const commands: Commands = {
  prepare: ({ profile, isCreated }) => prepare(placesIn(profile), isCreated),
  backUp: ({ profile, reason }) => backUp(placesIn(profile), reason).finally(() => rotate(placesIn(profile))),
  restore: ({ profile, id }) => restore(placesIn(profile), id).finally(() => rotate(placesIn(profile))),
  listBackups: async (profile) => listBackups(placesIn(profile)),
  checkStores: async (profile) => checkStores(profile),
  async start({ folder, userId, token, preferredPort }) {
    const worklyn = await serveWorklyn({
      folder,
      account: { userId, token },
      preferredPort,
      onFault: (thrown) => onFault(folder, thrown),
    }).catch((thrown) => {
      onFault(folder, thrown);
      throw thrown;
    });
    running = { worklyn, userId };
    return { url: worklyn.url, port: worklyn.port, hasSample: hasSample(worklyn.backend) };
  },
  async startIrene({ folder, token, preferredPort }) {
    const { serveIrene } = await import('./irene/server.ts');
    irene = await serveIrene({ folder, key: token, agents, preferredPort });
    return { url: irene.url, port: irene.port };
  },
  async setSample(isWanted) {
    if (!running) throw new Error('The local workspace is not open.');
    if (isWanted) addSample(running.worklyn.backend, running.userId);
    else removeSample(running.worklyn.backend);
  },
  async close() {
    await Promise.all([running?.worklyn.close(), irene?.close()]);
  },
};

const main = openChannel<Reports, Commands>(port, 'commands', commands);
damageEvents.on('setAside', () => void main.onSetAside.asEvent());
