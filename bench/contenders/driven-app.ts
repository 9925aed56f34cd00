import { _electron, type ElectronApplication, type Page } from 'playwright-core';
import { waitFor } from '../../scripts/desktop/wait-for.ts';
import { ensureElectron } from '../../scripts/setup/electron.ts';
import type { Bench } from '../workload.ts';

/** Runs an Electron app under Playwright until the workload ends. */
export async function driveApp(
  bench: Bench,
  args: string[],
  env: Record<string, string>,
): Promise<ElectronApplication> {
  const executablePath = (await ensureElectron()).executable;
  const app = await _electron.launch({ executablePath, args, env });
  bench.cleanUp.defer(() => app.close());
  return app;
}

export async function openPage(app: ElectronApplication): Promise<Page> {
  const opened = app.waitForEvent('window');
  await app.evaluate((electron) => electron.app.emit('activate'));
  return opened;
}

export async function closePage(app: ElectronApplication, page: Page): Promise<void> {
  await page.close();
  await waitFor('the window to be gone', () =>
    app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().length === 0),
  );
}
