const MOST_STOPS = 60;

/** Presses Tab, or `key`, until `target` has the focus. */
export async function reach(target, key = 'Tab') {
  await target.waitFor();
  for (let stops = 0; stops < MOST_STOPS; stops++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await target.page().keyboard.press(key);
  }
  throw new Error(`The keyboard does not reach ${target}.`);
}

/** Reaches a control and presses it. */
export async function use(target, key = 'Enter') {
  await reach(target);
  await target.page().keyboard.press(key);
}

/** Runs a command of the palette. */
export async function command(page, label) {
  await page.keyboard.press('ControlOrMeta+k');
  await page.getByRole('dialog').getByRole('combobox').first().waitFor();
  await page.keyboard.type(label);
  await page.getByRole('option', { name: label, selected: true }).waitFor();
  await page.keyboard.press('Enter');
}
