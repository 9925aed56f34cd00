import path from 'node:path';
import axe from 'axe-core';
import { _electron } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { repository } from '../../scripts/locations.ts';
import { desktopWorld } from './desktop-world.ts';

/** The real app with its window open, under Playwright. `prepare` gets the world before it starts. */
export async function openWindow(prepare = async (_world) => {}) {
  const { desktop, world } = await desktopWorld();
  await prepare(world);
  const executablePath = path.join(world.env.ELECTRON_OVERRIDE_DIST_PATH, 'electron');
  const app = await _electron.launch({ executablePath, args: [repository], env: world.env });
  const page = await app.firstWindow();
  page.setDefaultTimeout(15_000);
  const errors = [];
  page.on('pageerror', (error) => errors.push(error));
  onTestFinished(() => expect(errors).toEqual([]));

  /** Reaches a control with Tab alone, as a person without a mouse would, and presses a key on it. */
  async function press(control, key = 'Enter') {
    await control.and(page.locator(':not([aria-busy=true])')).waitFor();
    for (
      let tabs = 0;
      !(await control.evaluate((element) => element === document.activeElement));
      tabs += 1
    ) {
      expect(tabs, `Tab reaches ${String(control)}`).toBeLessThan(60);
      await page.keyboard.press('Tab');
    }
    await page.keyboard.press(key);
  }

  /** Runs axe on what is shown, in light and in dark. With SCREENSHOTS set, saves pictures there. */
  async function inspect(name) {
    await page.evaluate(axe.source);
    for (const colorScheme of ['dark', 'light']) {
      await page.emulateMedia({ colorScheme });
      const { violations } = await page.evaluate(() => window.axe.run());
      expect(
        violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        `${name}, ${colorScheme}`,
      ).toEqual([]);
      await saveScreenshot(`${name}-${colorScheme}`);
    }
    await resize(720, 480);
    expect(
      await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
      `${name} fits`,
    ).toBe(true);
    await saveScreenshot(`${name}-small`);
    await resize(1080, 660);
  }

  async function resize(width, height) {
    await app.evaluate(
      ({ BrowserWindow }, size) => BrowserWindow.getAllWindows()[0].setContentSize(...size),
      [width, height],
    );
    await page.waitForFunction((wanted) => innerWidth === wanted, width);
  }

  async function saveScreenshot(name) {
    const folder = process.env.SCREENSHOTS;
    if (folder) await page.screenshot({ path: path.join(folder, `${name}.png`) });
  }

  await resize(1080, 660);
  const button = (name) => page.getByRole('button', { name, exact: typeof name === 'string' });
  const inDialog = (name) => page.getByRole('dialog').getByRole('button', { name, exact: true });
  const see = (text) => page.getByText(text).filter({ visible: true }).first().waitFor();
  const goTo = (view) => press(page.getByRole('navigation').getByRole('button', { name: view }));
  return { app, page, world, desktop, press, inspect, button, inDialog, see, goTo };
}
