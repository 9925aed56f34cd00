import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readText } from '../support/files.ts';
import { read, replace, write } from '../support/steps.ts';
import { openWindow } from '../support/window.ts';
import { writeFiles } from '../support/world.ts';

const cursorConfig = '{\r\n\t// mine\r\n\t"mcpServers": {}\r\n}\r\n';
const cart = `import { taxFor } from './tax.ts';

export function total(items: Item[], region: Region): number {
  const net = items.reduce((sum, item) => sum + item.price, 0);
  return net + taxFor(net, region);
}
`;

test('first run: every view says what to do, and a client is connected after a preview', async () => {
  const { page, world, press, inspect, button, inDialog, see, goTo } = await openWindow(
    ({ home }) =>
      writeFiles(home, {
        '.cursor/mcp.json': cursorConfig,
        '.gemini/settings.json': '{ "theme": ',
        '.codex/config.toml': '',
      }),
  );
  await see('Welcome aboard');
  await see(/line 1, column/);
  await inspect('settings-first-run');

  await press(button('Connect Cursor'));
  await see(/"deckhand"/);
  await inspect('settings-preview');
  await page.keyboard.press('Escape');
  expect(readText(world.home, '.cursor/mcp.json')).toBe(cursorConfig);
  await press(button('Connect Cursor'));
  await press(inDialog('Connect'));
  await button('Disconnect Cursor').waitFor();
  expect(readText(world.home, '.cursor/mcp.json')).toContain('"deckhand"');
  await press(button('Disconnect Cursor'));
  await press(inDialog('Disconnect'));
  await expect.poll(() => readText(world.home, '.cursor/mcp.json')).toBe(cursorConfig);

  await press(page.getByRole('switch', { name: 'Start at login' }), 'Space');
  await page.getByRole('switch', { name: 'Start at login', checked: true }).waitFor();
  const days = page.getByRole('spinbutton', { name: 'Days to keep undo data' });
  await days.fill('-1');
  await days.blur();
  await page.getByRole('alert').getByText('Days to keep undo data must be more than 0').waitFor();
  await inspect('settings-error');
  await days.fill('30');
  await days.blur();
  await expect.poll(() => readText(world.state, 'preferences.json')).toMatch(/"undoDays": 30/);

  const hints = {
    Roots: 'No folder is approved',
    Projects: 'No project has servers',
    Jobs: 'No jobs',
    History: 'Nothing has happened',
  };
  for (const [view, hint] of Object.entries(hints)) {
    await goTo(view);
    await see(hint);
    await inspect(`${view.toLowerCase()}-empty`);
  }
});

test('by keyboard: approve a root, see a diff, meet a conflict, undo, and revoke', async () => {
  const { page, world, press, inspect, button, inDialog, see, goTo } = await openWindow();
  const project = world.makeProject('storefront', {
    'src/cart.ts': cart,
    'src/tax.ts': 'export const rate = 0.19;\r\n',
  });
  const agent = await world.connect({ cwd: project, name: 'claude-code' });
  await goTo('Roots');
  const first = agent.change([write('NOTES.md', '# Notes\n')]);
  await see('asks for write access');
  await inspect('roots-request');
  await press(button('Allow write'));
  expect((await first).status).toBe('completed');
  await world.approve(world.makeProject('design-system'), 'read', '--shared');
  await see('All agents');
  await inspect('roots-full');

  await agent.change([replace('src/cart.ts', 'stale', '')]);
  await agent.change([replace('src/tax.ts', '0.19', '0.2')]);
  const steps = [
    replace('src/cart.ts', 'item.price', 'item.price * item.quantity'),
    replace(
      'src/cart.ts',
      'return net + taxFor(net, region);',
      'return roundToCents(net + taxFor(net, region));',
    ),
    replace('src/cart.ts', 'import', "import { roundToCents } from './money.ts';\nimport"),
    write(
      'src/money.ts',
      'export const roundToCents = (amount: number) => Math.round(amount * 100) / 100;\n',
    ),
  ];
  for (let times = 0; times < 2; times += 1)
    await agent.change(steps, { idempotency_key: 'cart-quantities' });
  await goTo('History');
  await see('cart-quantities, resent 1 time');
  await see(/^\+.*item\.quantity/);
  await inspect('history-full');

  const edited = readText(project, 'src/cart.ts');
  writeFileSync(path.join(project, 'src/cart.ts'), 'by hand');
  await press(button('Undo'));
  await see('by another program');
  await see('+by hand');
  await inspect('history-conflict');
  await press(inDialog('Cancel'));
  writeFileSync(path.join(project, 'src/cart.ts'), edited);
  await press(button('Undo'));
  await press(inDialog('Undo'));
  await expect.poll(() => readText(project, 'src/cart.ts')).toBe(cart);
  await page.getByRole('option', { selected: true }).getByText('Undone').waitFor();

  await press(page.getByRole('listbox'), 'ArrowDown');
  await see(/^\+export const rate = 0\.2;$/);
  await page.keyboard.press('ArrowDown');
  await see('occurs 0 times');
  await inspect('history-error');
  await page.getByRole('searchbox').fill('notes');
  await expect.poll(() => page.getByRole('listbox').getByRole('option').count()).toBe(2);

  await page.keyboard.press('Control+1');
  await press(button('Revoke storefront'));
  await press(inDialog('Revoke'));
  await button('Revoke storefront').waitFor({ state: 'detached' });
  const refused = agent.read([read('NOTES.md')]);
  await press(button('Refuse'));
  expect((await refused).error).toContain('The user refused');
  await press(button(/^Clear the refusal/));
  await press(button('Pause all'));
  await see('All agents are paused');
  expect((await agent.read([read('NOTES.md')])).code).toBe('paused');
});
