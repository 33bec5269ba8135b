import { readFileSync } from 'node:fs';
import { reduce } from '#shared/conversation/reducer.ts';
import { expect, expectAccessible } from '../support/app.ts';
import { test } from '../support/irene-app.ts';

/** Opens a session from the cache alone, which can hold rows that no Irene server sends. */
async function openCached(app, irene, view, version?: number) {
  await expect
    .poll(() => app.page.evaluate(async () => JSON.stringify(await indexedDB.databases())))
    .toContain('irene');
  irene.goOffline();
  const { agentId } = app;
  const record = { key: `${agentId}/cached`, agentId, sessionId: 'cached', json: JSON.stringify(view), version };
  await app.page.evaluate(async (stored) => {
    const answered = (request) => new Promise((resolve) => request.addEventListener('success', resolve));
    const opening = indexedDB.open('irene');
    await answered(opening);
    await answered(opening.result.transaction('transcripts', 'readwrite').objectStore('transcripts').put(stored));
  }, record);
  await app.open({ id: 'cached' });
}

test('a session that release 0.1.0 cached opens whole with no network', async ({ irene, start }) => {
  const app = await start();
  await openCached(app, irene, JSON.parse(readFileSync('test/unit/irene/view-0.1.0.json', 'utf8')).view);
  await expect(app.log).toContainText(
    /Go.*Reasoning.*writer.*On it.*write_file.*Failed.*Fine.*Allowed.*3 in, 4 out.*More.*Which\?.*A helper failed/s,
  );
  await expect(app.button('Connect mail')).toBeVisible();
});

test('a transcript shows a plan, an edit as a diff, denials and only the decisions on offer', async ({
  irene,
  start,
}) => {
  const app = await start();
  const { log } = app;
  const diffs = [{ path: 'src/sum.js', oldText: 'let a;\nreturn a - b;\n', newText: 'let a;\nreturn <b>\u202e;\n' }];
  const offers = ['allow', 'allow_for_conversation', 'deny'];
  const rows = reduce(
    [],
    [
      { type: 'user', text: 'Mend the sum', attachments: [{ name: 'shot.png' }] },
      {
        type: 'plan',
        entries: [
          { content: 'Edit', status: 'completed' },
          { content: 'Test', status: 'in_progress' },
        ],
      },
      { type: 'toolCall', id: 'a', name: 'Patch', input: { file_path: 'src/sum.js' } },
      { type: 'toolResult', id: 'a', output: 'Edited', failed: false, diffs },
      { type: 'denial', tool: 'Fetch', detail: 'example.test' },
      { type: 'user', text: 'Be quick', duringTurn: 'steered' },
      { type: 'output', text: 'npm test\n' },
      { type: 'approval', id: 'b', tool: 'Shell', input: { command: 'make' }, unconfined: true, offers, waiting: true },
    ],
  );
  await openCached(app, irene, { rows, notes: [] }, 2);

  await expect(log).toContainText(/shot\.png.*Fetch.*example\.test.*Denied.*Sent during the turn.*npm test/s);
  await expect(log.getByRole('list', { name: 'Plan' })).toMatchAriaSnapshot(`
    - listitem:
      - img "Done"
      - text: Edit
    - listitem:
      - img "In progress"
      - text: Test`);
  await log.getByText('Patch').click();
  await expect(log.getByRole('deletion')).toHaveText('- return a - b;');
  await expect(log.getByRole('insertion')).toHaveText('+ return <b>⟨U+202E⟩;');
  const card = log.getByRole('region', { name: 'Approval: Shell' });
  await expect(card).toContainText('runs unconfined');
  await expect(card.getByRole('button')).toHaveText(['Allow once', 'Allow for this conversation', 'Deny']);
  await expectAccessible(app.page);
});
