import { expect } from '../support/app.ts';
import { atom, test } from '../support/browsing.ts';

/** Only the count that a list is told matters here, so it is raised on its way from the worker. */
async function openWithCount({ open, server }, count) {
  server.write([atom('only', 'note', { name: 'Only' })]);
  const app = await open();
  await app.page.evaluate((total) => {
    const { get } = Object.getOwnPropertyDescriptor(MessageEvent.prototype, 'data');
    Object.defineProperty(MessageEvent.prototype, 'data', {
      get() {
        const data = get.call(this);
        if (data?.value?.typeCounts) data.value.total = total;
        return data;
      },
    });
  }, count);
  return {
    ...app,
    row: (number) => app.main.locator(`li[aria-posinset="${number}"]`),
    scroller: app.main.getByRole('list').locator('..'),
  };
}

test('a list of a million rows reaches its end, and the wheel skips none', async ({ open, server }) => {
  const { page, rows, row, scroller, openList } = await openWithCount({ open, server }, 1_000_000);
  await openList('Notes');

  await rows.press('End');
  await expect(row(1_000_000)).toBeInViewport({ ratio: 1 });
  await page.keyboard.press('Home');
  await expect(rows).toBeFocused();
  await scroller.evaluate((element) => element.scrollTo({ top: (element.scrollHeight - element.clientHeight) / 2 }));
  await expect(row(500_000)).toBeInViewport();
  const { y } = await row(500_000).boundingBox();
  const moved = async () => y - (await row(500_000).boundingBox())?.y;
  await scroller.hover();
  await page.mouse.wheel(0, 120);
  await expect.poll(moved).toBeCloseTo(120, 0);

  await test.step('steps that come faster than the list draws all count', async () => {
    await scroller.evaluate((element) => {
      for (const deltaY of [2, 31, 7]) {
        element.dispatchEvent(new WheelEvent('wheel', { deltaY, cancelable: true }));
        element.dispatchEvent(new Event('scroll'));
      }
    });
    await expect.poll(moved).toBeCloseTo(160, 0);
  });

  await scroller.evaluate((element) => element.scrollTo({ top: element.scrollHeight }));
  await expect(row(1_000_000)).toBeInViewport({ ratio: 1 });
});

for (const count of [300, 1_000_000]) {
  test(`End reaches the last of ${count} rows before the list's first frame`, async ({ open, server }) => {
    const { page, row, openList } = await openWithCount({ open, server }, count);
    await page.evaluate(() => {
      const observer = new MutationObserver(() => {
        const link = document.querySelector('ul[aria-label="Notes"] a');
        if (!link) return;
        observer.disconnect();
        link.dispatchEvent(new KeyboardEvent('keydown', { key: 'End', bubbles: true, cancelable: true }));
      });
      observer.observe(document.body, { childList: true, subtree: true });
    });
    await openList('Notes');
    await expect(row(count)).toBeInViewport({ ratio: 1 });
  });
}
