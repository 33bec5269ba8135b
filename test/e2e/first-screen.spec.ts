import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '../support/app.ts';
import { test } from '../support/signed-in.ts';

const rename = (name) => [{ id: 'note', type: 'note', set: { name } }];

for (const ending of ['quit', 'kill']) {
  test(`after a ${ending}, the stored list is drawn before the replica answers, and then gives way`, async ({
    signIn,
    server,
    machine,
  }) => {
    server.write(rename('As it was'));
    const first = await signIn();
    const file = join(machine.profile, 'workspaces', first.workspaceId, 'first-screen.json');
    const stored = () => (existsSync(file) ? readFileSync(file, 'utf8') : '');
    await first.go('/list/notes');
    await expect(first.page.getByRole('link', { name: 'As it was' })).toBeVisible();
    if (ending === 'kill') await expect.poll(stored).toContain('As it was');
    await first[ending]();
    const kept = stored();

    server.write(rename('As it is'));
    const { page, call, workspaceId } = await signIn();
    const rows = page.getByRole('main').getByRole('listitem');
    await expect(page.getByRole('heading', { level: 1 })).toHaveText('Notes');
    await expect(rows).toHaveText([/^As it is/]);
    await expect.poll(stored).toContain('As it is');

    // The launch again, with a replica that never starts. Its name for the note could only be the new one.
    await call('replica.keepFirstScreen', { workspaceId, screen: JSON.parse(kept) });
    await page.addInitScript(() => {
      globalThis.Worker = class extends EventTarget {
        postMessage() {}
      };
    });
    await page.reload();
    await expect(rows).toHaveText([/^As it was/]);
    await rows.getByRole('link').click();
    await expect(page).toHaveURL(/#\/atom\/note$/);
  });
}
