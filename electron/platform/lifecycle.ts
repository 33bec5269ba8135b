import { app, powerMonitor } from 'electron';
import { once, withTimeout } from 'es-toolkit';
import { factsOf } from '../log-facts.ts';
import type { Desktop, Lifecycle, Log } from '../services.ts';

const STEP_LIMIT_MS = 20_000;

export interface AppLifecycle extends Lifecycle {
  /** Runs the quit steps without asking. */
  quitNow(code?: number): void;
}

export function createLifecycle(confirm: Desktop['confirm'], log: Log): AppLifecycle {
  const reasons: Parameters<Lifecycle['askBeforeQuit']>[0][] = [];
  const steps: (() => void | Promise<void>)[] = [];
  let asking = false;

  const quitNow = once(async (code = 0) => {
    // A launch that is still under way adds steps meanwhile.
    while (steps.length > 0) {
      await withTimeout(async () => steps.pop()?.(), STEP_LIMIT_MS).catch((thrown) =>
        log.error('quit step failed', factsOf(thrown)),
      );
    }
    app.exit(code);
  });

  app.on('before-quit', async (event) => {
    event.preventDefault();
    if (asking) return;
    asking = true;
    const detail = (await Promise.all(reasons.map((reason) => reason()))).filter(Boolean).join('\n');
    if (!detail || (await confirm({ message: `Quit ${app.name}?`, detail, action: 'Quit' }))) await quitNow();
    asking = false;
  });
  // Nobody is there to answer a question when the system or a terminal asks.
  powerMonitor.on('shutdown', () => quitNow());
  // Electron took these signals over at start-up; Node takes one back only when it gets its first listener.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.removeAllListeners(signal).on(signal, () => quitNow());

  return { askBeforeQuit: (reason) => reasons.push(reason), onQuit: (step) => steps.push(step), quitNow };
}
