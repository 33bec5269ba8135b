import { readFileSync } from 'node:fs';
import { expect, test } from '../support/app.ts';
import { installFakeAgent } from '../support/fake-agent.ts';
import { ireneTransport } from '../support/irene-server.ts';

test("a local Irene turn's processes outlast neither a kill of the app nor a quit", async ({ launch, machine }) => {
  const fake = installFakeAgent(machine.agentPath);
  async function startTurn(app) {
    await expect.poll(async () => (await app.status()).local?.ireneUrl).toBeDefined();
    const { ireneUrl, tokenFile } = (await app.status()).local;
    const body = JSON.stringify({ message: 'do:daemon\ndo:hang' });
    const response = await ireneTransport(ireneUrl, readFileSync(tokenFile, 'utf8'))('/stream', {
      method: 'POST',
      body,
    });
    await response.body?.cancel();
    await expect.poll(() => fake.survivors()).toHaveLength(2);
  }

  const first = await launch({ args: ['--local'] });
  await startTurn(first);
  await first.kill();
  const second = await launch({ args: ['--local'] });
  await expect.poll(() => fake.survivors()).toEqual([]);
  await startTurn(second);
  await second.quit();
  expect(fake.survivors()).toEqual([]);
});
