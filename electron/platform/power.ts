import { powerMonitor, powerSaveBlocker } from 'electron';
import { once } from 'es-toolkit';
import type { Power, Unsubscribe } from '../services.ts';

/** Linux has no event for a change of power source. */
const POWER_SOURCE_POLL_MS = 60_000;

const RECENT_INPUT_SECONDS = 120;

export function hasRecentInput(): boolean {
  return powerMonitor.getSystemIdleState(RECENT_INPUT_SECONDS) === 'active';
}

function keepAwake(): Unsubscribe {
  const blocker = powerSaveBlocker.start('prevent-app-suspension');
  return once(() => void powerSaveBlocker.stop(blocker));
}

export function createPower(): Power {
  const listeners = new Set<() => void>();
  powerMonitor.on('resume', () => {
    for (const listener of listeners) listener();
  });
  return {
    keepAwake,
    onWake(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

export function keepAwakeOnMains(): Unsubscribe {
  let release: Unsubscribe | undefined;
  const hold = (wanted: boolean): void => {
    if (!wanted) release?.();
    release = wanted ? (release ?? keepAwake()) : undefined;
  };
  const followPowerSource = (): void => hold(!powerMonitor.isOnBatteryPower());
  const timer = setInterval(followPowerSource, POWER_SOURCE_POLL_MS);
  followPowerSource();
  return () => {
    clearInterval(timer);
    hold(false);
  };
}
