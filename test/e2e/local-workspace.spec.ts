import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { checkSeenRequests } from '../contract/openapi.ts';
import { expect, projectRoot, test, worklynEnv } from '../support/app.ts';
import { seedCorpus } from '../support/corpus.ts';

/** Runs the shell examples of a page of the manual, in order, against the running app. */
async function runExamples(page: string, launch, machine): Promise<string> {
  const isInstalled = (command: string): boolean =>
    which.sync(command, { nothrow: true, path: machine.env.PATH }) !== null;
  test.skip(!['curl', 'jq'].every(isInstalled), 'The examples need curl and jq.');
  const app = await launch({ args: ['--local'] });
  await expect
    .poll(() => app.status())
    .toMatchObject({ device: { live: true }, local: { ireneUrl: expect.any(String) } });

  const manual = readFileSync(join(projectRoot, 'docs', page), 'utf8');
  const examples = [...manual.matchAll(/```sh\n(.*?)```/gs)].map(([, lines]) => lines).join('');
  const env = { ...machine.env, STATUS: JSON.stringify(await app.status()) };
  const script = `worklyn-companion() { printf %s "$STATUS"; }\n${examples}`;
  return (await execa('bash', ['-e', '-c', script], { env, extendEnv: false, timeout: 60_000 })).stdout;
}

test("the manual's curl examples work against the local workspace", async ({ launch, machine }) => {
  const stdout = await runExamples('local-workspace.md', launch, machine);
  expect(stdout).not.toMatch(/"ok":false|"refused"/);
  expect(stdout).toMatch(
    /"userId":"local".*Order paper.*A4, recycled.*"status":"done"}.*Ten reams.*"role":"viewer".*"ok":true}$/s,
  );
});

test("the manual's curl examples hold a local Irene turn, and undo its allowance", async ({ launch, machine }) => {
  const stdout = await runExamples('local-irene.md', launch, machine);
  expect(stdout).not.toContain('"detail"');
  expect(stdout).toMatch(
    /folder is empty.*"paused".*\nHello\n.*"tool_name":"write_file".*\n{"ok":true}\n{"ok":true}$/s,
  );
});

test("the running app's requests fit the contract", async ({ launch, server, proxy }) => {
  seedCorpus(server, { own: 300, shared: 30 });
  const app = await launch({ env: worklynEnv(proxy.url, server.account) });
  await expect
    .poll(() => app.status())
    .toMatchObject({ device: { live: true }, replica: { state: 'live', atoms: 330 } });
  checkSeenRequests(proxy.requests);
});
