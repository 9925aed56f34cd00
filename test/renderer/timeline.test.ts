import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readText, snapshot } from '../support/files.ts';
import { byHand, withGitIdentity } from '../support/history.ts';
import { replace, write } from '../support/steps.ts';
import { openWindow } from '../support/window.ts';

const cart = `export function total(items) {
  return items.reduce((sum, item) => sum + item.price, 0)
}

export function isEmpty(items) {
  return items.length == 0
}

// Prices are in cents.
`;

async function openHistory(files, setUp = '') {
  const opened = await openWindow(withGitIdentity);
  const { world, page } = opened;
  const project = world.makeProject('storefront', files);
  const hand = (script) => byHand(world, script, project);
  hand(setUp);
  await world.approve(project, 'full');
  const agent = await world.connect({ cwd: project, name: 'claude-code' });
  const run = (command) => agent.call('shell_run', { command });
  await run('git status');
  await opened.goTo('History');
  const row = (name) => page.getByRole('listbox').getByRole('option', { name }).first();
  return { ...opened, project, agent, hand, run, row };
}

test("one action brings back a wrecked tree and its repository, with a person's edit", async () => {
  const files = {
    'src/cart.js': cart,
    '.gitignore': 'node_modules\n.env\n',
    '.env': 'KEY=1',
    'node_modules/x/i.js': '',
  };
  const { page, project, agent, hand, run, row, press, button, inDialog, see, inspect, goTo } =
    await openHistory(
      files,
      'git init -qb main; git add .; git commit -qm first; git branch unpushed',
    );
  const refs = hand('git for-each-ref');
  await agent.change([replace('src/cart.js', 'item.price', 'item.price * item.count')]);
  hand('sed -i s/cents/euros/ src/cart.js');
  await run(`sed -i '/return/s/$/;/' src/cart.js`);
  await run('git clean -fdx; rm -rf src .git');

  await row(/^git clean/).click();
  await see(/cannot be brought back: node_modules/);
  await inspect('history-command');
  await row(/Session in storefront/).click();
  await inspect('history-session');
  await press(button('Undo this session'));
  await see(/Not restored: node_modules/);
  await inspect('history-preview');
  await press(inDialog('Undo'));
  await row(/^Undo the session of claude-code/).waitFor();
  expect(readText(project, 'src/cart.js')).toBe(cart.replace('cents', 'euros'));
  expect([hand('git for-each-ref'), hand('git status --short'), readText(project, '.env')]).toEqual(
    [refs, ' M src/cart.js', 'KEY=1'],
  );

  await page.getByRole('combobox', { name: 'Kind' }).selectOption('Outside changes');
  await expect.poll(() => page.getByRole('listbox').getByRole('option').count()).toBe(1);
  await goTo('Roots');
  await press(page.getByRole('switch', { name: 'Record storefront' }), 'Space');
  await press(inDialog('Stop recording'));
  await see('Only edits by the file tools can be undone');
  await inspect('roots-unrecorded');
});

test('a conflict has two ways on; a file has versions; a rewind can be undone', async () => {
  const { page, project, agent, hand, row, press, button, inDialog, see } = await openHistory({
    a: 'one\n',
    b: 'one\n',
  });
  const before = snapshot(project);
  await agent.change([replace('a', 'one', 'two'), replace('b', 'one', 'two')]);
  hand('echo three > a');
  await row(/Another program/).waitFor();
  await row(/^a and 1 more/).click();
  await press(button('Undo'));
  await press(inDialog('Undo the other 1 file…'));
  await press(inDialog('Undo'));
  await expect.poll(() => readText(project, 'b')).toBe('one\n');
  await press(button('Undo'));
  await press(inDialog('Overwrite later changes…'));
  await press(inDialog('Undo'));
  await expect.poll(() => snapshot(project)).toEqual(before);

  await button('Versions').first().click();
  await button(/^Versions of a/).waitFor();
  await row(/Another program/).click();
  await press(button('Restore this file'));
  await press(inDialog('Restore'));
  await expect.poll(() => readText(project, 'a')).toBe('two\n');

  await press(button(/^Versions of a/));
  await agent.change([write('c', '')]);
  await row(/^git status/).click();
  await page.getByRole('button', { name: 'Since then' }).click();
  await see('It became an empty file');
  await press(button('Rewind to here'));
  await press(inDialog('Rewind'));
  await expect.poll(() => snapshot(project)).toEqual(before);
  await row(/^Rewind to before/).click();
  await press(button('Undo'));
  await press(inDialog('Undo'));
  await expect.poll(() => existsSync(`${project}/c`)).toBe(true);
});

test('rows stay live when scrolled, output runs on, and a long diff can be read to its end', async () => {
  const { page, world, agent, hand, run, row, button, see } = await openHistory({});
  const { details_ref: ref } = await agent.change([write('first', '')]);
  for (let index = 0; index < 40; index += 1) await agent.change([write(`f${index}`, '')]);
  await row(/^f39/).waitFor();
  await page.getByRole('listbox').press('End');
  await row(/^first/).waitFor();
  await world.control('undo', { ref, scope: 'entry' });
  await row(/^first/)
    .getByText('Undone')
    .waitFor();

  await page.getByRole('listbox').press('Home');
  const running = run(
    'echo begun; until [ -e ../go ]; do sleep 0.02; done; seq 3500 > long; exit 4',
  );
  await row(/^echo begun.*Running/).click();
  await page.getByRole('group', { name: 'The end of its output' }).getByText('begun').waitFor();
  hand('touch ../go');
  await running;
  await page.getByRole('checkbox', { name: 'Failures' }).check();
  await row(/Exit 4/).waitFor();
  expect(await page.getByText('+3500').count()).toBe(0);
  await button(/^Show more/).click();
  await see('+3500');
});
