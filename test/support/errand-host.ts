import { join } from 'node:path';
import { noop } from 'es-toolkit';
import { openAgentHost } from '#electron/agents/host.ts';
import { createRegistry } from '#electron/connections/registry.ts';
import { startErrands } from '#electron/errands/start.ts';
import { methods } from '#shared/ipc/table.ts';

const QUICK_TIMINGS = { beatMs: 1000, backoff: { firstMs: 10, longestMs: 100 }, followAfterMs: 50 };

/** Errands as the app runs them, on real HTTP, SQLite and child processes, with the desktop only taken down. */
export function startErrandHost({
  home,
  profile,
  agentPath,
  timings = {},
  limits = {},
  hasRecentInput = false,
  wrapAgents = (agents) => agents,
}) {
  const handlers = new Map();
  const quitSteps = [];
  const desktop = {
    notices: [],
    awake: 0,
    hasRecentInput,
    errandQuestions: noop,
    tray: undefined,
    logged: [],
    wake: noop,
    quitReason: noop,
    status: noop,
    checks: noop,
    computer: undefined,
  };
  const record = (event, facts) => desktop.logged.push({ event, ...facts });
  const platform: any = {
    profile,
    ipc: {
      handle: (name, handler) => handlers.set(name, handler),
      emit: noop,
      publish: (name, store) => Object.assign(desktop, { [name]: store.getState }),
    },
    log: { info: record, warn: record, error: record },
    desktop: { notify: (notice) => desktop.notices.push(notice) },
    tray: { setSection: (_name, tray) => Object.assign(desktop, { tray }) },
    relay: { add: () => noop },
    power: {
      onWake: (wake) => Object.assign(desktop, { wake }),
      keepAwake() {
        desktop.awake++;
        return () => desktop.awake--;
      },
    },
    lifecycle: {
      askBeforeQuit: (quitReason) => Object.assign(desktop, { quitReason }),
      onQuit: (step) => quitSteps.unshift(step),
    },
    control: {
      addStatus: (status) => Object.assign(desktop, { status }),
      addChecks: (checks) => Object.assign(desktop, { checks }),
    },
  };
  const workspaces = createRegistry(platform);
  const env = { HOME: home, PATH: '/usr/bin:/bin', COMPANION_AGENT_PATH: agentPath };
  const agents = wrapAgents(
    openAgentHost({
      cacheFile: join(profile, 'agents.json'),
      env,
      power: platform.power,
      limits: { killGraceMs: 300, ...limits },
    }),
  );
  const errands = startErrands({
    platform,
    workspaces,
    agents,
    home,
    hasRecentInput: () => desktop.hasRecentInput,
    timings: { ...QUICK_TIMINGS, ...timings },
  });

  return {
    desktop: desktop as Record<keyof typeof desktop, any>,
    errands,
    workspaces,
    connect(id, transport, kind = 'server') {
      workspaces.add({ id, kind, label: id, url: '', userId: id, credential: 'present' } as any, () => transport);
    },
    call: async (name, input = undefined): Promise<any> => handlers.get(name)(methods[name].input.parse(input)),
    async quit() {
      for (const step of quitSteps.splice(0)) await step();
    },
  };
}

// As a process of its own, which a test can kill.
if (process.argv[1] === import.meta.filename) {
  const { url, headers, ...options } = JSON.parse(process.argv[2]);
  const host = startErrandHost(options);
  host.connect('main', (path, init) => fetch(url + path, { ...init, headers: { ...init.headers, ...headers } }));
  // The test plays the window.
  process.on('message', async ({ id, name, input }: any) => {
    process.send({ id, output: name === 'questions' ? host.desktop.errandQuestions() : await host.call(name, input) });
  });
  process.on('SIGTERM', () => host.quit().then(() => process.exit()));
}
