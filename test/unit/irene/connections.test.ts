import { globSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { relayUrl } from '#shared/http/relay.ts';
import { ScriptedIrene } from '../../support/scripted-irene.ts';
import { listeningIrene, startMain } from './harness.ts';

const { KEY, PERSONAL_KEY, CODE } = ScriptedIrene;
const stored = (profile: string): string =>
  globSync(`${profile}/**/*.json`)
    .map((file) => readFileSync(file, 'utf8'))
    .join();

test('key mode: a key is checked first, pasted spaces are harmless, and each end user is another agent', async () => {
  const { url } = await listeningIrene('key');
  const main = startMain();
  await expect(main.add(url, { key: 'wrong' })).rejects.toThrow('does not accept that key');
  const owner = await main.add(` ${url}/ `, { key: ` ${KEY}\n` });
  expect(await main.add(url, { key: KEY })).toBe(owner);
  expect(await main.add(url, { key: KEY, endUser: 'customer-7' })).not.toBe(owner);
  expect(main.state('ireneAgents').all).toMatchObject([
    { name: 'Support Desk', authMode: 'key' },
    { endUser: 'customer-7' },
  ]);
  expect(JSON.stringify(main.state('ireneAgents')) + stored(main.profile)).not.toContain(KEY);
});

test('users mode: an emailed code and the pasted personal key are the same user', async () => {
  const irene = await listeningIrene('users');
  const main = startMain();
  const email = 'user@example.test';
  await main.call('irene.emailCode', { address: irene.url, allowPlainHttp: false, email: ` ${email} ` });
  expect(irene.bodiesSentTo('/auth/start')).toEqual([{ email }]);
  await expect(main.add(irene.url, { emailed: { email, code: '0' } })).rejects.toThrow('Wrong code');
  expect(await main.add(irene.url, { emailed: { email, code: CODE } })).toBe(
    await main.add(irene.url, { key: PERSONAL_KEY }),
  );
});

test.each([
  [false, { ok: false, remedy: 'Open the agent and give its key again.' }],
  [true, { ok: true }],
])('with no keyring, a key outlasts a restart only in a chosen private file (%s)', async (privateFile, check) => {
  const { url } = await listeningIrene('key');
  const main = startMain();
  const id = await main.add(url, { key: KEY, privateFile });
  const again = startMain({ profile: main.profile });
  expect(await again.checks()).toMatchObject([check]);
  await again.call('irene.remove', id);
  expect(stored(main.profile)).not.toMatch(new RegExp(`${KEY}|${id}`));
});

test.each([
  { https: true, allowPlainHttp: true, schemes: ['https:'], code: undefined },
  { https: false, allowPlainHttp: false, schemes: ['https:'], code: 'insecure' },
  { https: false, allowPlainHttp: true, schemes: ['https:', 'http:'], code: undefined },
])(
  'off loopback HTTPS comes first, and plain HTTP only when allowed: %j',
  async ({ https, allowPlainHttp, schemes, code }) => {
    const irene = new ScriptedIrene('key');
    const used = new Set<string>();
    // In memory: nothing leaves this process.
    const fetch = async (url: string, init?: RequestInit): Promise<Response> => {
      used.add(new URL(url).protocol);
      if (url.startsWith('https:') && !https) throw new Error('refused');
      return irene.app.request(url, init);
    };
    const url = 'http://desk.example.test';
    const added = await startMain({ fetch }).call('irene.add', { address: url, allowPlainHttp, key: KEY });
    expect(added.ok ? undefined : added.code).toBe(code);
    const main = startMain({ fetch, fromEnvironment: { url, key: KEY, allowPlainHttp } });
    expect(await main.checks()).toMatchObject([{ ok: !code }]);
    expect([...used]).toEqual(schemes);
    expect(stored(main.profile)).not.toContain(KEY);
  },
);

test('a refused key asks for a new one, and a proxy’s page does not', async () => {
  const irene = new ScriptedIrene('key');
  let answer: (() => Response) | undefined;
  const main = startMain({ fetch: async (url, init) => answer?.() ?? irene.app.request(url, init) });
  await main.add('localhost:1', { key: KEY });
  const credentialAfter = async (given: typeof answer): Promise<unknown> => {
    answer = given;
    await main.checks();
    return main.state('ireneAgents').all[0]?.credential;
  };
  expect(await credentialAfter(() => new Response('<html>', { status: 401 }))).toBe('present');
  expect(await credentialAfter(() => Response.json({}, { status: 401 }))).toBe('expired');
  expect(await credentialAfter(undefined)).toBe('present');
});

test('the page can list sessions through the relay, but cannot mint a key or act on a turn', async () => {
  const irene = await listeningIrene('users');
  const main = startMain();
  const agentId = await main.add(irene.url, { key: PERSONAL_KEY });
  const ask = (path: string, method: string): Promise<Response> =>
    main.relay.answer(new Request(new URL(relayUrl(agentId, path), 'http://page.test'), { method }));
  irene.requests.length = 0;
  for (const path of ['/me/key', '/me/connect/%2e%2e/key', '/auth/verify', '/stream', '/run', '/resume', '/stop'])
    await ask(path, 'POST');
  expect(await (await ask('/sessions', 'GET')).json()).toEqual({ sessions: [] });
  expect(irene.requests.map(({ path }) => path)).toEqual(['/sessions']);
});
