import { expect, test } from 'vitest';
import { openWindow } from '../support/window.ts';
import { writeFiles } from '../support/world.ts';

test('a button takes a key that comes straight after its dialog was dismissed', async () => {
  const { page, press, button, inDialog } = await openWindow(({ home }) =>
    writeFiles(home, { '.cursor/mcp.json': '{}' }),
  );
  await press(button('Connect Cursor'));
  for (const key of ['Escape', 'Enter'].flatMap((each) => Array(10).fill(each))) {
    await inDialog('Cancel').waitFor();
    await Promise.all([page.keyboard.press(key), page.keyboard.press('Enter')]);
  }
  await inDialog('Connect').waitFor();
  expect(await page.getByRole('dialog').count()).toBe(1);
});
