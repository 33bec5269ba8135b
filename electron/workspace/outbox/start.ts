import { randomUUID } from 'node:crypto';
import { attempt, sumBy } from 'es-toolkit';
import { createStore } from 'zustand/vanilla';
import type { States } from '#shared/ipc/table.ts';
import { failure, type Result } from '#shared/result.ts';
import { onErase } from '../../connections/on-erase.ts';
import { perWorkspace } from '../../connections/per-workspace.ts';
import type { Workspaces } from '../../connections/workspace.ts';
import type { Platform } from '../../services.ts';
import { announce } from '../announce.ts';
import { startFiles } from '../files/start.ts';
import { copyWorkspace } from './copy-workspace.ts';
import { describe, listStuck, listUnsent, listUnsentMessages } from './describe.ts';
import type { NewEdit } from './enqueue.ts';
import type { Item } from './item.ts';
import { type Outbox, openOutbox } from './outbox.ts';

const CAPTURE_SHORTCUT = 'CommandOrControl+Shift+Space';

export interface OutboxServices {
  platform: Pick<Platform, 'profile' | 'ipc' | 'relay' | 'desktop' | 'tray' | 'control' | 'fetchFor' | 'proxyFor'>;
  workspaces: Pick<Workspaces, 'each' | 'get'>;
}

/** What other features of the main process may ask of the outbox. */
export interface OutboxApi {
  /** Queues the edits unless `key` has been queued before, in this run or any earlier one. */
  queueOnce(workspaceId: string, key: string, edits: Omit<NewEdit, 'key'>[]): Result;
}

function offerCapture({ desktop, tray, ipc }: OutboxServices['platform']): void {
  const action = (): void => {
    desktop.showWindow('/capture');
    ipc.emit('capture.requested', undefined);
  };
  tray.setSection('capture', { items: [{ label: 'Quick capture…', action }] });
  const isRegistered = desktop.registerGlobalShortcut(CAPTURE_SHORTCUT, action);
  ipc.publish(
    'capture',
    createStore(() => ({ shortcut: CAPTURE_SHORTCUT, isRegistered })),
  );
}

function announceRefused(desktop: Platform['desktop'], workspaceId: string, items: Item[]): void {
  const notices = items
    // A final refusal follows from a discard that the user has just made.
    .filter(({ refusal, isAnnounced }) => !refusal?.isFinal && !isAnnounced)
    .map((item) => ({
      title: `Not sent: ${describe(item).action}`,
      body: item.refusal?.reason ?? '',
      route: `/unsent/${encodeURIComponent(item.key)}`,
    }));
  announce(desktop, workspaceId, notices, {
    title: `${notices.length} changes were refused`,
    body: 'Their text is kept.',
    route: '/unsent',
  });
}

/** Starts the outbox, and the files and quick capture that go with it. */
export function startOutbox({ platform, workspaces }: OutboxServices): OutboxApi {
  const { ipc, desktop } = platform;
  const state = createStore<States['outbox']>(() => ({}));
  ipc.publish('outbox', state);

  const filesOf = startFiles({
    platform,
    workspaces,
    unsentPathOf: (workspaceId, atomId) => outboxOf(workspaceId).stagedPathOf(atomId),
  });
  const outboxOf: (workspaceId: string) => Outbox = perWorkspace(workspaces, (workspace) => {
    const workspaceId = workspace.id;
    const outbox = openOutbox({
      workspace,
      files: filesOf(workspaceId),
      onPending: (change) => ipc.emit('outbox.changed', { ...change, workspaceId }),
      onRenamed: (was, id) => ipc.emit('outbox.renamed', { workspaceId, was, id }),
      onRefused: (items) => announceRefused(desktop, workspaceId, items),
    });
    state.setState({ [workspaceId]: outbox.counts.getState() });
    const stopPublishing = outbox.counts.subscribe((counts) => state.setState({ [workspaceId]: counts }));
    workspace.signal.addEventListener('abort', () => {
      stopPublishing();
      state.setState(({ [workspaceId]: _closed, ...others }) => others, true);
    });
    onErase(workspace, outbox.store.eraseCopies);
    onErase(workspace, outbox.deleted.erase);
    return outbox;
  });
  const unopened = new Map<string, Error>();
  workspaces.each(({ id, signal }) => {
    const [fault] = attempt<Outbox, Error>(() => outboxOf(id));
    if (fault) unopened.set(id, fault);
    signal.addEventListener('abort', () => unopened.delete(id));
  });
  // Nobody knows how much waits in an outbox that cannot be opened.
  platform.control.addStatus(() => ({
    unsent: unopened.size > 0 ? null : sumBy(Object.values(state.getState()), ({ unsent }) => unsent),
  }));
  platform.control.addChecks(() =>
    [...unopened.values()].map(({ message }) => ({
      name: 'Outbox',
      ok: false,
      detail: message,
      remedy: 'Mend that cause, and start the app again.',
    })),
  );
  offerCapture(platform);

  ipc.handle('outbox.queue', ({ workspaceId, edits }) => outboxOf(workspaceId).queue(edits));
  ipc.handle('outbox.queueMessage', ({ workspaceId, key, message }) =>
    outboxOf(workspaceId).queueMessage(key, message),
  );
  ipc.handle('outbox.pending', ({ workspaceId }) => outboxOf(workspaceId).pending());
  ipc.handle('outbox.release', ({ workspaceId, keys }) => outboxOf(workspaceId).release(keys));
  ipc.handle('outbox.list', ({ workspaceId, limit }) => listUnsent(outboxOf(workspaceId).store.queue, limit));
  ipc.handle('outbox.retry', ({ workspaceId, keys }) => outboxOf(workspaceId).retry(keys));
  ipc.handle('outbox.discard', ({ workspaceId, keys }) => outboxOf(workspaceId).discard(keys));
  ipc.handle('outbox.stuck', ({ workspaceId, atomId }) => listStuck(outboxOf(workspaceId).store.queue, atomId));
  ipc.handle('outbox.saveAsNew', ({ workspaceId, key }) => outboxOf(workspaceId).saveAsNew(key));
  ipc.handle('outbox.deleted', ({ workspaceId, limit }) => outboxOf(workspaceId).deleted.list(limit));
  ipc.handle('outbox.noteDeleted', ({ workspaceId, atoms }) => outboxOf(workspaceId).deleted.note(atoms));
  ipc.handle('outbox.history', ({ workspaceId, atomId }) => outboxOf(workspaceId).store.history.versionsOf(atomId));
  ipc.handle('outbox.holdsOwnEdits', ({ workspaceId, atomId, field, writes }) =>
    outboxOf(workspaceId).holdsOwnEdits(atomId, field, writes),
  );
  ipc.handle('outbox.conflicts', ({ workspaceId }) => outboxOf(workspaceId).store.history.conflicts());
  ipc.handle('outbox.dismissConflict', ({ workspaceId, id }) => outboxOf(workspaceId).dismissConflict(id));
  ipc.handle('outbox.messages', ({ workspaceId }) => {
    const { store } = outboxOf(workspaceId);
    return { unsent: listUnsentMessages(store.queue), sent: store.sentMessages() };
  });
  ipc.handle('outbox.copyFrom', ({ workspaceId, fromId }) => {
    const from = workspaces.get(fromId);
    if (from.kind !== 'local' || fromId === workspaceId) {
      return failure('invalid', 'Items are copied only from the local workspace into an account.');
    }
    return copyWorkspace({
      from: { id: fromId, transport: from.transport('app'), files: filesOf(fromId) },
      to: { id: workspaceId, outbox: outboxOf(workspaceId), files: filesOf(workspaceId) },
    });
  });

  return {
    queueOnce(workspaceId, key, edits) {
      if (!state.getState()[workspaceId]) return failure('closed', 'That workspace’s outbox is not open.');
      return outboxOf(workspaceId).queueOnce([{ key, edits: edits.map((edit) => ({ ...edit, key: randomUUID() })) }]);
    },
  };
}
