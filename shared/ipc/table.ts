import type { z } from 'zod';
import { type AppEvents, type AppStates, appMethods } from './app.ts';
import { type ChangesEvents, changesMethods } from './changes.ts';
import { type DraftsEvents, draftsMethods } from './drafts.ts';
import { type ErrandsEvents, type ErrandsStates, errandsMethods } from './errands.ts';
import { homeMethods } from './home.ts';
import { type IreneEvents, type IreneStates, ireneMethods } from './irene.ts';
import { type LostStates, lostMethods } from './lost.ts';
import { type OutboxEvents, type OutboxStates, outboxMethods } from './outbox.ts';
import { replicaMethods } from './replica.ts';
import { shipMethods } from './ship.ts';
import { type StorageStates, storageMethods } from './storage.ts';
import { type WorkspacesStates, workspacesMethods } from './workspaces.ts';
import { type WorktreesStates, worktreesMethods } from './worktrees.ts';

/** All that the renderer can ask of the main process. Each input is checked against its schema. */
export const methods = {
  ...appMethods,
  ...workspacesMethods,
  ...errandsMethods,
  ...changesMethods,
  ...worktreesMethods,
  ...shipMethods,
  ...replicaMethods,
  ...lostMethods,
  ...ireneMethods,
  ...outboxMethods,
  ...homeMethods,
  ...draftsMethods,
  ...storageMethods,
};

/** What the main process tells the renderer, as it happens. */
export type Events = AppEvents & ErrandsEvents & ChangesEvents & IreneEvents & OutboxEvents & DraftsEvents;

/** Small values that the main process owns and the renderer mirrors. Each is sent whole when it changes. */
export type States = AppStates &
  WorkspacesStates &
  ErrandsStates &
  WorktreesStates &
  LostStates &
  StorageStates &
  IreneStates &
  OutboxStates;

export type MethodName = keyof typeof methods;
export type MethodInput<Name extends MethodName> = z.input<(typeof methods)[Name]['input']>;
export type ParsedInput<Name extends MethodName> = z.output<(typeof methods)[Name]['input']>;
export type MethodOutput<Name extends MethodName> = NonNullable<(typeof methods)[Name]['output']>[0];
