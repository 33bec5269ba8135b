import { execa } from 'execa';
import type { Driver, Installation, Probe } from '../drivers/driver.ts';

const PROBE_MS = 60_000;

function probeOf({ path, env, home }: Installation): Probe {
  return async (args, extraEnv) => {
    const { failed, stdout } = await execa(path, args, {
      env: { ...env, ...extraEnv, PWD: home },
      extendEnv: false,
      cwd: home,
      stdio: ['ignore', 'pipe', 'ignore'],
      maxBuffer: 2 ** 20,
      reject: false,
      cleanup: false,
      timeout: PROBE_MS,
      killDescendants: true,
    });
    return { ok: !failed, stdout: stdout ?? '' };
  };
}

export async function readVersion(installation: Installation): Promise<string | undefined> {
  const { stdout } = await probeOf(installation)(['--version']);
  return /\d+\.\d+\.\d+[\w.+-]*/.exec(stdout.slice(0, 1000))?.[0];
}

export function readSignedIn(driver: Driver, installation: Installation): Promise<boolean | undefined> {
  return driver.isSignedIn(probeOf(installation), installation).catch(() => undefined);
}
