import { randomBytes } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectAccessible, projectRoot } from '../support/app.ts';
import { test } from '../support/signed-in.ts';

const PDF = `%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R 4 0 R] /Count 2 /MediaBox [0 0 300 150]
  /Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>>>>>>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /Contents 5 0 R>> endobj
4 0 obj <</Type /Page /Parent 2 0 R /Contents 6 0 R>> endobj
5 0 obj <</Length 41>> stream
BT /F 24 Tf 40 70 Td (First page) Tj ET
endstream endobj
6 0 obj <</Length 42>> stream
BT /F 24 Tf 40 70 Td (Second page) Tj ET
endstream endobj
trailer <</Root 1 0 R>>`;

/** Drops real files on the page, as the desktop would. */
async function drop(page, files) {
  const { x, y } = await page.getByRole('button', { name: 'Attach files' }).boundingBox();
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'])
    await session.send('Input.dispatchDragEvent', { type, x, y, data });
}

function writeFiles(folder, contents) {
  return Object.entries(contents).map(([name, bytes]) => {
    writeFileSync(join(folder, name), bytes);
    return join(folder, name);
  });
}

async function openFile({ page, go }, name) {
  await go('/atom/task');
  await page.getByRole('link', { name }).click();
}

async function expectPreviews(app) {
  const { page } = app;
  await openFile(app, 'notes.txt');
  await expect(page.getByText('<b>Café</b> at nine')).toBeVisible();
  await openFile(app, 'logo.png');
  await expect
    .poll(() => page.getByRole('img', { name: 'logo.png' }).evaluate((image) => image.naturalWidth))
    .toBeGreaterThan(0);
  await openFile(app, 'report.pdf');
  await expect(page.getByRole('img', { name: 'First page' })).toBeVisible();
  await page.getByRole('button', { name: 'Next page' }).click();
  await expect(page.getByRole('img', { name: 'Second page' })).toBeVisible();
}

test('dropped files are previewed before and after they are sent, and stay offline once opened', async ({
  signIn,
  server,
  proxy,
  machine,
}) => {
  server.write([{ id: 'task', type: 'task', set: { name: 'Paperwork' } }]);
  const app = await signIn();
  proxy.setOffline(true);
  await app.go('/atom/task');
  const paths = writeFiles(machine.home, {
    'notes.txt': Buffer.from('\uFEFF<b>Café</b> at nine', 'utf16le'),
    'logo.png': readFileSync(join(projectRoot, 'renderer/app/logo.png')),
    'report.pdf': PDF,
  });
  await drop(app.page, [machine.agentPath, ...paths]);
  await expect(app.page.getByRole('alert')).toContainText('“agents” cannot be read');
  await app.expectUnsent(3);
  for (const path of paths) rmSync(path);
  await expectPreviews(app);
  await expect(app.page.getByText('Not uploaded yet')).toBeVisible();

  proxy.setOffline(false);
  await app.wake();
  await expect(app.page.getByText('Available offline')).toBeVisible();
  await app.expectUnsent(0);
  await app.call('files.clear', { workspaceId: app.workspaceId });
  await expectPreviews(app);
  await app.page.getByRole('button', { name: 'Pin' }).click();
  await expect(app.page.getByRole('button', { name: 'Unpin' })).toBeVisible();
  await expectAccessible(app.page);
  const signed = proxy.seen(({ method, query }) => method === 'PUT' && query.size > 0).map(({ path }) => path);
  expect(proxy.seen(({ path }) => signed.includes(path)).map(({ headers }) => headers.authorization)).toEqual(
    Array(6).fill(undefined),
  );

  proxy.setOffline(true);
  await expectPreviews(app);
  await app.go('/settings');
  await app.page.getByRole('button', { name: 'Clear unpinned' }).click();
  await openFile(app, 'notes.txt');
  await expect(app.page.getByText('not on this computer yet')).toBeVisible();
  await openFile(app, 'report.pdf');
  await expect(app.page.getByRole('img', { name: 'First page' })).toBeVisible();
});

test('a large file shows its progress, and is saved byte for byte', async ({ signIn, server, proxy, machine }) => {
  server.write([{ id: 'task', type: 'task', set: { name: 'Paperwork' } }]);
  const app = await signIn();
  const bytes = randomBytes(51 * 2 ** 20);
  const release = proxy.hold(({ method, query }) => method === 'PUT' && query.size > 0);
  await app.go('/atom/task');
  await app.page.locator('input[type=file]').setInputFiles(writeFiles(machine.home, { 'backup.bin': bytes }));
  await expect(app.page.getByRole('progressbar', { name: 'Uploading backup.bin' })).toBeVisible();
  release();
  await app.expectUnsent(0);
  await app.call('files.clear', { workspaceId: app.workspaceId });

  const filePath = join(machine.home, 'saved.bin');
  await app.electron.evaluate(
    ({ dialog }, chosen) => Object.assign(dialog, { showSaveDialog: async () => chosen }) && 0,
    { filePath },
  );
  await openFile(app, 'backup.bin');
  await expect(app.page.getByText('have no preview')).toBeVisible();
  await app.page.getByRole('button', { name: 'Save as…' }).click();
  await expect(app.page.getByText('Saved backup.bin.')).toBeVisible();
  expect(readFileSync(filePath).equals(bytes)).toBe(true);
});

test('a pasted picture is attached once, wherever the focus is', async ({ signIn, server }) => {
  server.write([{ id: 'task', type: 'task', set: { name: 'Paperwork' } }]);
  const { page, electron, go } = await signIn();
  await electron.evaluate(
    ({ clipboard, nativeImage }, path) => clipboard.writeImage(nativeImage.createFromPath(path)),
    join(projectRoot, 'renderer/app/logo.png'),
  );
  await go('/atom/task');
  const attach = page.getByRole('button', { name: 'Attach files' });
  const pictures = page.getByRole('link', { name: 'image.png' });
  await attach.waitFor();
  await page.getByRole('link', { name: 'Home' }).focus();
  await page.keyboard.press('ControlOrMeta+V');
  await expect(pictures).toHaveCount(1);
  await page.getByRole('main').getByRole('textbox').first().press('ControlOrMeta+V');
  await expect(pictures).toHaveCount(2);
});
