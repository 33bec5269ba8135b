import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, vi } from 'vitest';
import { openWorkspaceFiles, type WorkspaceFiles } from '#electron/workspace/files/workspace-files.ts';
import { listUnsent } from '#electron/workspace/outbox/describe.ts';
import type { Item } from '#electron/workspace/outbox/item.ts';
import { type Outbox, openOutbox } from '#electron/workspace/outbox/outbox.ts';
import type { Transport } from '#shared/http/transport.ts';
import type { DraftPatch, Edit, PendingEdit } from '#shared/outbox/edit.ts';
import type { TransferProgress } from '#shared/outbox/files.ts';
import type { DraftMessage } from '#shared/outbox/message.ts';
import type { UnsentItem } from '#shared/outbox/unsent.ts';
import type { Atom } from '#shared/worklyn/atom.ts';
import { listAtoms } from '#shared/worklyn/atoms-client.ts';
import type { Patch } from '#shared/worklyn/patch.ts';
import { type PushAnswer, pushPatches } from '#shared/worklyn/sync-client.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { startWorklynServer } from '../../support/worklyn-server.ts';

export type Interceptor = (path: string, init: RequestInit, forward: Transport) => Promise<Response>;

/** One computer's outbox and files, on a line to the server that a test can cut or tamper with. */
export interface Computer {
  folder: string;
  outbox: Outbox;
  files: WorkspaceFiles;
  isOnline: boolean;
  intercept?: Interceptor;
  requests: { method: string; path: string; init: RequestInit }[];
  /** Built from the snapshot and the events alone, as the replica builds it. */
  overlay: Map<string, PendingEdit>;
  refused: Item[];
  renames: [string, string][];
  progress: TransferProgress[];
  cacheLimit: number;
  queue(...edits: Omit<Edit, 'key'>[]): string[];
  stage(bytes: Uint8Array): Promise<string>;
  unsent(): UnsentItem[];
  /** Goes online, and waits until nothing is left but what is refused or held. */
  drain(): Promise<void>;
  /** Ends every request where it stands, and keeps only what is on disk. */
  restart(): Promise<void>;
  close(): Promise<void>;
}

export const until = <Value>(check: () => Value | Promise<Value>): Promise<Value> =>
  vi.waitFor(check, { timeout: 60_000, interval: 5 });

/** Unless `checksMs` says otherwise, no test lasts until a written text is checked for a crossing. */
export function openComputer(server: Transport, checksMs = [3_600_000]): Computer {
  const folder = scratchFolder();
  let running: AbortController;
  const transport: Transport = async (path, init = {}) => {
    if (!computer.isOnline) throw new Error('no network');
    computer.requests.push({ method: init.method ?? 'GET', path, init });
    return computer.intercept ? computer.intercept(path, init, server) : server(path, init);
  };
  const boot = (): void => {
    running = new AbortController();
    const workspace = { folder, signal: running.signal, transport: () => transport, onReconnect: () => () => {} };
    computer.files = openWorkspaceFiles({
      workspace,
      platform: { fetchFor: () => fetch, proxyFor: async () => 'DIRECT' },
      limitBytes: () => computer.cacheLimit,
      onProgress: (_id, progress) => progress && computer.progress.push(progress),
    });
    computer.outbox = openOutbox({
      workspace,
      files: computer.files,
      timing: { firstMs: 2, longestMs: 20 },
      checksMs,
      onPending({ put, removedKeys }) {
        for (const key of removedKeys) computer.overlay.delete(key);
        for (const edit of put) computer.overlay.set(edit.key, edit);
      },
      onRenamed: (was, id) => computer.renames.push([was, id]),
      onRefused: (items) => computer.refused.push(...items),
    });
    computer.overlay = new Map(computer.outbox.pending().edits.map((edit) => [edit.key, edit]));
  };
  const halt = async (): Promise<void> => {
    if (running.signal.aborted) return;
    running.abort();
    await computer.outbox.closed;
    computer.files.cache.close();
  };

  const computer = {
    folder,
    isOnline: false,
    requests: [],
    refused: [],
    renames: [],
    progress: [],
    cacheLimit: 2 ** 30,
    queue(...edits) {
      const keyed = edits.map((edit) => ({ ...edit, key: randomUUID() }));
      expect(computer.outbox.queue(keyed)).toMatchObject({ ok: true });
      return keyed.map(({ key }) => key);
    },
    async stage(bytes) {
      const stagedId = randomUUID();
      expect(await computer.files.staging.append(stagedId, bytes)).toMatchObject({ ok: true });
      return stagedId;
    },
    unsent: () => listUnsent(computer.outbox.store.queue, 1_000_000),
    async drain() {
      computer.isOnline = true;
      await until(() => expect(computer.unsent().filter(({ state }) => state === 'waiting').length).toBe(0));
    },
    async restart() {
      await halt();
      boot();
    },
    close: halt,
  } satisfies Partial<Computer> as unknown as Computer;
  boot();
  return computer;
}

export async function setUp(options?: Parameters<typeof startWorklynServer>[0]) {
  const server = await startWorklynServer(options);
  const { transport } = server.account;
  const computer = openComputer(transport);
  onTestFinished(async () => {
    await computer.close();
    await server.close();
  });
  return { server, transport, computer };
}

export const create = (id: string, set: DraftPatch['set'] = {}, type = 'task'): Omit<Edit, 'key'> => ({
  isNew: true,
  patch: { id, type, set },
});

export const change = (id: string, set: DraftPatch['set'], base?: Edit['base']): Omit<Edit, 'key'> => ({
  patch: { id, type: 'task', set },
  base,
});

export const draft = (fields: Partial<DraftMessage>): DraftMessage => ({
  to: [],
  subject: '',
  text: 'Hello',
  attachments: [],
  ...fields,
});

/** Writes as another program would. */
export async function write(transport: Transport, ...edits: Omit<Edit, 'key'>[]): Promise<void> {
  const answers = await pushPatches(transport, {
    patches: edits.map(({ patch }) => ({ ...patch, opId: randomUUID() })),
  });
  expect(answers).toMatchObject({ value: edits.map(() => ({ status: 'applied' })) });
}

export async function ownAtoms(transport: Transport): Promise<Record<string, Atom>> {
  const atoms: Record<string, Atom> = {};
  for (let after: string | undefined, more = true; more; ) {
    const page = await listAtoms(transport, { order: 'oldest', limit: 200, after });
    if (!page.ok) throw new Error(page.error);
    for (const atom of page.value.atoms) atoms[atom.id] = atom;
    ({ after, more } = page.value);
  }
  return atoms;
}

export const patchesOf = (path: string, init: RequestInit): Patch[] =>
  path === '/sync' && init.method === 'POST' ? JSON.parse(String(init.body)).patches : [];

export const sentPatches = ({ requests }: Computer): Patch[] =>
  requests.flatMap(({ path, init }) => patchesOf(path, init));

/** Refuses the patches for which `codeFor` gives a code, and lets the server apply the others. */
export function refusing(codeFor: (patch: Patch) => string | undefined): Interceptor {
  return async (path, init, forward) => {
    const patches = patchesOf(path, init);
    if (patches.length === 0) return forward(path, init);
    const codes = patches.map(codeFor);
    const passed = patches.filter((_patch, index) => !codes[index]);
    const response = await forward(path, { ...init, body: JSON.stringify({ patches: passed }) });
    const answers = (await response.json()) as PushAnswer[];
    return Response.json(
      patches.map(({ opId }, index) => {
        const code = codes[index];
        return code ? { opId, status: 'refused', code, message: `Refused as ${code}.` } : answers.shift();
      }),
    );
  };
}

/** The server carries out the first request that `matches`, and its answer never arrives. */
export function losingAnswer(matches: (path: string, init: RequestInit) => boolean, after?: () => void): Interceptor {
  let isLost = false;
  return async (path, init, forward) => {
    const response = await forward(path, init);
    if (isLost || !matches(path, init)) return response;
    isLost = true;
    await response.text();
    after?.();
    throw new Error('connection reset');
  };
}
