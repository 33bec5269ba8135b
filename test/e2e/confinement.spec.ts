import { expect, projectRoot, test, worklynEnv } from '../support/app.ts';
import { startPlainServer } from '../support/plain-server.ts';

test('the page has no Node, no permission, no network and nowhere to go', async ({ launch }) => {
  using outside = await startPlainServer((_, response) => response.end('reached'));
  const app = await launch({ args: ['--local'] });
  const seen = await app.page.evaluate(async (url) => {
    const inline = Object.assign(document.createElement('script'), { textContent: 'window.ran = true' });
    document.body.append(inline);
    const image = Object.assign(new Image(), { src: url });
    window.open('file:///etc/passwd');
    window.open('https://docs.example/page');
    return {
      node: [typeof globalThis.require, typeof globalThis.process],
      inlineScript: 'ran' in window,
      fetched: await fetch(url).then(
        () => true,
        () => false,
      ),
      image: await image.decode().then(
        () => true,
        () => false,
      ),
      outsideBundle: (await fetch('/..%2Fmain%2Fmain.js')).status,
      notifications: await Notification.requestPermission(),
    };
  }, outside.url);
  expect(seen).toEqual({
    node: ['undefined', 'undefined'],
    inlineScript: false,
    fetched: false,
    image: false,
    outsideBundle: 404,
    notifications: 'denied',
  });
  await expect.poll(app.openedLinks).toEqual(['https://docs.example/page']);

  await expect(app.call('app.setPreferences', { theme: 'pink' })).rejects.toThrow('theme');
  await expect(app.call('constructor')).rejects.toThrow('no method');
  const foreign = await app.electron.evaluate(async ({ BrowserWindow }, preload) => {
    const other = new BrowserWindow({ show: false, webPreferences: { preload } });
    await other.loadURL('data:text/html,other');
    return other.webContents
      .executeJavaScript('companion.snapshot().then(() => "answered", String)')
      .finally(() => other.destroy());
  }, `${projectRoot}dist/preload/preload.cjs`);
  expect(foreign).toContain('Only the app’s own page');

  const prevented = await app.electron.evaluate(async ({ BrowserWindow }, url) => {
    const { webContents } = BrowserWindow.getAllWindows()[0];
    const attempt = new Promise((resolve) =>
      webContents.once('will-frame-navigate', (event) => resolve(event.defaultPrevented)),
    );
    await webContents.executeJavaScript(`location.href = ${JSON.stringify(url)}`);
    return attempt;
  }, outside.url);
  expect([prevented, outside.requests]).toEqual([true, []]);
});

test('relayed streams starve nothing, and close when the page lets go', async ({ launch, server, proxy }) => {
  const app = await launch({ env: worklynEnv(proxy.url, server.account) });
  await expect.poll(app.status).toMatchObject({ replica: { state: 'live' } });
  const base = `/relay/${(await app.state('workspaces')).shownId}`;
  const mine = ({ query }) => query.get('device') === 'test';
  const openTwenty = () =>
    app.page.evaluate(async (url) => {
      globalThis.streams = new AbortController();
      const init = { headers: { accept: 'text/event-stream' }, signal: globalThis.streams.signal };
      globalThis.held = await Promise.all(
        Array.from({ length: 20 }, () => fetch(`${url}/sync?since=0&device=test`, init)),
      );
      return (await fetch(`${url}/auth/me`)).json();
    }, base);

  expect(await openTwenty()).toEqual({ userId: 'owner' });
  expect(proxy.openStreams(mine)).toBe(20);
  proxy.silenceStreams(mine);
  await app.page.evaluate(() => globalThis.streams.abort());
  await expect.poll(() => proxy.openStreams(mine)).toBe(0);

  await openTwenty();
  proxy.silenceStreams(mine);
  await app.page.reload();
  await expect.poll(() => proxy.openStreams(mine)).toBe(0);
});

test('a POST whose answer is lost is not sent again by the network stack', async ({ launch, server, proxy }) => {
  const app = await launch({ env: worklynEnv(proxy.url, server.account) });
  await expect.poll(app.status).toMatchObject({ replica: { state: 'live' } });
  const base = `/relay/${(await app.state('workspaces')).shownId}`;
  const post = () =>
    app.page.evaluate(
      async (url) =>
        (
          await fetch(`${url}/chat`, {
            method: 'POST',
            headers: { 'content-type': 'application/json' },
            body: JSON.stringify({ provider: 'groq', messages: [{ role: 'user', content: 'Hello' }] }),
          })
        ).headers.has('x-relay-error'),
      base,
    );
  expect(await post()).toBe(false);
  proxy.inject('POST /chat', { kind: 'lose-answer' }, 1);
  expect(await post()).toBe(true);
  expect(proxy.seen('POST /chat')).toHaveLength(2);
});
