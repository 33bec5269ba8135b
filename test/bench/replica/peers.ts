import { expect } from '@playwright/test';
import { controlsOfLab, endpointOf, labCommandLine, launchLab } from '../../support/replica-lab/lab.ts';
import { attachPage, PIPE_SWITCH } from '../bare-page.ts';
import { spawnElectron } from '../processes.ts';
import { measureSearch, whenStatus } from './measure.ts';

/** Started and driven as the app is. */
export async function withPeers({ labFolder, proxy, server }, machine, work) {
  const { executablePath, args, env } = labCommandLine(labFolder, machine);
  const LAB_RELAY = JSON.stringify(['peer', endpointOf(proxy.url, server.account)]);
  const { child, quit } = spawnElectron({ executablePath, args: [...args, PIPE_SWITCH], env: { ...env, LAB_RELAY } });
  const page = await attachPage(child);
  await whenStatus(() => page.evaluate(() => ({ isReady: 'lab' in globalThis })), { isReady: true });
  const lab = controlsOfLab(page);
  await lab.startPeers();
  return work(lab).finally(quit);
}

/** The limit for any store: the same requests, with the answers thrown away. */
export async function measureLimit(scene, paths) {
  return (await withPeers(scene, scene.newMachine(), (lab) => lab.ask('requestOnly', 'peer', paths))).ms;
}

/** Gives what plain Dexie and MiniSearch take, and the way to time Dexie's catch-up later. */
export async function measureDexie(scene, queries) {
  const machine = scene.newMachine();
  const built = await withPeers(scene, machine, async (lab) => {
    const dexie = await lab.ask('dexieSync', 'peer');
    const miniSearch = await lab.ask('miniSearchBuild');
    expect(miniSearch.value).toBe(scene.size);
    return { dexieMs: dexie.ms, miniSearchMs: miniSearch.ms };
  });
  const lab = await launchLab(scene.labFolder, machine);
  await lab.startPeers();
  await lab.ask('dexieCount');
  const search = await measureSearch(lab, 'miniSearchLoad', queries).finally(lab.close);
  const catchUp = (since) => withPeers(scene, machine, ({ ask }) => ask('dexieCatchUp', 'peer', since));
  return { ...built, search, catchUp };
}
