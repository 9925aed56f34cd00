import { expect, test } from 'vitest';
import { read } from '../support/steps.ts';
import { openWindow } from '../support/window.ts';

test('the page has no Node, runs no inline script, goes nowhere, and its calls are checked', async () => {
  const { app, page, see } = await openWindow();
  await see('Welcome aboard');
  const address = page.url();
  const facts = await page.evaluate(async () => {
    const script = Object.assign(document.createElement('script'), {
      textContent: 'window.ran = true',
    });
    document.head.append(script);
    const failureOf = async (name, input) =>
      (await window.deckhand.call(name, input)).failure?.code;
    const codes = [
      await failureOf('setGrant', { folder: 7 }),
      await failureOf('constructor', {}),
      await failureOf(7, {}),
    ];
    const isFetched = await fetch(location.href).then(
      () => true,
      () => false,
    );
    const opened = window.open(location.href);
    location.href = `${location.href}?elsewhere`;
    return { node: typeof require + typeof process, ran: window.ran, codes, isFetched, opened };
  });
  expect(facts).toEqual({
    node: 'undefinedundefined',
    codes: ['invalid_arguments', 'unsupported', 'invalid_arguments'],
    isFetched: false,
    opened: null,
  });
  expect(await page.evaluate(() => location.href)).toBe(address);
  expect(app.windows()).toHaveLength(1);
});

test("an agent's text stays text, with its hidden characters shown", async () => {
  const { page, world, see, goTo, button } = await openWindow();
  const agent = await world.connect({
    cwd: world.makeProject('safe\u202Etxt.exe'),
    name: '<img src=x>',
  });
  await goTo('Roots');
  const waiting = agent.read([read('a')]);
  await see('<img src=x> asks for');
  await see(String.raw`safe\u{202e}txt.exe`);
  expect(await page.locator('main img').count()).toBe(0);
  await button('Refuse').click();
  await waiting;
});

test('closing the window frees its process, and the tray opens it again', async () => {
  const { app, page, world, desktop, see } = await openWindow();
  const renderers = () =>
    app.evaluate(
      (electron) => electron.app.getAppMetrics().filter(({ type }) => type === 'Tab').length,
    );
  await see('Welcome aboard');
  expect(await renderers()).toBe(1);
  await page.close();
  await expect.poll(renderers).toBe(0);
  expect((await world.status()).running).toBe(true);

  const reopened = app.waitForEvent('window');
  await desktop.clickTrayItem(-3);
  await (await reopened).getByText('Welcome aboard').waitFor();
});
