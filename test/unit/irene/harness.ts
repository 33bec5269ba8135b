import { onTestFinished } from 'vitest';
import { createRelay } from '#electron/connections/relay.ts';
import { openSecrets } from '#electron/connections/secrets.ts';
import { type ConnectOptions, connectIrene } from '#electron/irene/connect.ts';
import { startIrene } from '#electron/irene/start.ts';
import type { Check, Fetch, TraySection } from '#electron/services.ts';
import { type MethodInput, type MethodName, type MethodOutput, methods, type States } from '#shared/ipc/table.ts';
import { EMPTY_VIEW, type IreneView, withEvents } from '#shared/irene/view.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { ScriptedIrene } from '../../support/scripted-irene.ts';

export async function listeningIrene(mode?: 'open' | 'key' | 'users'): Promise<ScriptedIrene> {
  const irene = await new ScriptedIrene(mode).listen();
  onTestFinished(() => irene.goOffline());
  return irene;
}

type Options = Partial<Pick<ConnectOptions, 'fromEnvironment'>> & {
  profile?: string;
  fetch?: Fetch;
  idleMs?: number;
  parkedEveryMs?: number;
};

/** The whole main-process feature, with a page that only keeps the views it is sent. */
export function startMain({
  profile = scratchFolder(),
  fetch = globalThis.fetch,
  fromEnvironment,
  ...timings
}: Options = {}) {
  const handlers = new Map<string, (input: any) => any>();
  const stores = new Map<string, { getState(): any }>();
  const main = {
    profile,
    relay: createRelay(),
    views: new Map<string, IreneView>(),
    notices: [] as { title: string; body: string; route: string }[],
    tray: { items: [] } as TraySection,
    wake: () => {},
    quit: () => {},
    checks: async (): Promise<Check[]> => [],
    call: async <Name extends MethodName>(name: Name, input: MethodInput<Name>): Promise<MethodOutput<Name>> =>
      handlers.get(name)?.(methods[name].input.parse(input)),
    state: <Name extends keyof States>(name: Name): States[Name] => stores.get(name)?.getState(),
    async add(address: string, fields: Partial<MethodInput<'irene.add'>> = {}): Promise<string> {
      const added = await main.call('irene.add', { address, allowPlainHttp: false, ...fields });
      if (!added.ok) throw new Error(added.error);
      return added.value.agentId;
    },
  };
  const platform: any = {
    profile,
    keyring: { isAvailable: () => false },
    log: console,
    fetchFor: () => fetch,
    relay: main.relay,
    desktop: { notify: (notice: any) => main.notices.push(notice) },
    tray: { setSection: (_: string, tray: TraySection) => Object.assign(main, { tray }) },
    power: { onWake: (wake: () => void) => Object.assign(main, { wake }) },
    lifecycle: { askBeforeQuit() {}, onQuit: (quit: () => void) => Object.assign(main, { quit }) },
    control: { addChecks: (checks: any) => Object.assign(main, { checks }) },
    ipc: {
      handle: (name: string, handler: any) => handlers.set(name, handler),
      publish: (name: string, store: any) => stores.set(name, store),
      emit: (_: string, { sessionId, json, events }: any) =>
        main.views.set(
          sessionId,
          json ? JSON.parse(json) : withEvents(main.views.get(sessionId) ?? EMPTY_VIEW, events),
        ),
    },
  };
  const agents = connectIrene({
    platform,
    secrets: openSecrets(platform),
    workspaces: { each() {} },
    localAddress: () => Promise.reject(),
    fromEnvironment,
  });
  const answers = startIrene(platform, agents, {
    idleMs: 60_000,
    longestRetryMs: 20,
    parkedEveryMs: 60_000,
    ...timings,
  });
  onTestFinished(() => main.quit());
  return Object.assign(main, answers);
}
