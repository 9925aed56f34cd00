import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator } from 'playwright-core';
import { withControl } from '../../main/host/with-control.ts';
import { repository } from '../../scripts/locations.ts';
import { prepareDeckhand, type Deckhand } from '../contenders/deckhand.ts';
import { closePage, driveApp, openPage } from '../contenders/driven-app.ts';
import { makeFolder } from '../data/folders.ts';
import { fillHistory } from '../data/history.ts';
import { sourceText } from '../data/source-text.ts';
import { connect } from '../session.ts';
import type { Bench } from '../workload.ts';
import { thrice, type ScaleCase } from './case.ts';

const SERVERS = ['docs', 'issues', 'database', 'browser', 'last'];

/** Times each view from the click on its name until its last content is there. */
export const views: ScaleCase = async (stage) => {
  const { host, times } = stage;
  if (host === 'headless') return;
  await using cleanUp = new AsyncDisposableStack();
  const bench = { ...stage.bench, cleanUp };
  const deckhand = await prepareDeckhand(bench, host, makeFolder(bench));
  await fill(bench, deckhand, times);
  const app = await driveApp(bench, [repository, '--background'], deckhand.env);
  const pinger = await deckhand.connect();

  await thrice(async () => {
    const page = await openPage(app);
    await page.getByText('Approved folders').waitFor();
    // Looking elements up by role would take longer than the views do.
    const labelled = (start: string): Locator => page.locator(`[aria-label^="${start}"]`);
    const view = (name: string): Locator => page.locator('nav button', { hasText: name });
    const measure = (title: string, clicked: Locator, shown: Locator): Promise<void> =>
      stage.measure(
        title,
        async () => {
          await clicked.dispatchEvent('click');
          await shown.waitFor();
          await page.evaluate(
            'new Promise((done) => requestAnimationFrame(() => setTimeout(done)))',
          );
        },
        pinger,
      );
    const firstRow = page.locator('[role=option]').first();
    await measure('The History view with 100,000 entries', view('History'), firstRow);
    const lastEntry = labelled('last is on').nth(20 * times - 1);
    await measure(
      'The Projects view with 200 manifests of five servers',
      view('Projects'),
      lastEntry,
    );
    await measure('The Jobs view with 200 finished jobs', view('Jobs'), firstRow);
    await measure(
      'The Roots view with 200 roots',
      view('Roots'),
      labelled('Revoke').nth(20 * times),
    );
    const connectButton = labelled('Connect Claude Code');
    await measure(
      'The Settings view with a client config of 2 MB',
      view('Settings'),
      connectButton,
    );
    await measure('Previewing an edit to that config', connectButton, labelled('The edit'));
    await closePage(app, page);
  });
};

async function fill(bench: Bench, deckhand: Deckhand, times: number): Promise<void> {
  const { HOME: home = '', DECKHAND_HOME: stateFolder } = deckhand.env;
  const session = await connect(bench, deckhand.bridge());
  const steps = [{ op: 'write_text', path: 'a.ts', content: 'a' }];
  await session.call('ops_batch', { idempotency_key: 'first', steps });
  const entries = SERVERS.map((name) => [name, { command: 'node', args: [`tools/${name}.js`] }]);
  const manifest = JSON.stringify({ mcpServers: Object.fromEntries(entries) as object });
  await withControl(stateFolder, async (control) => {
    for (let count = 0; count < 20 * times; count += 1) {
      const path = makeFolder(bench, [['.agents/mcp.json', manifest]]);
      await control('setGrant', { folder: path, grantee: { kind: 'own' }, level: 'full' });
      await session.call('job_start', { command: 'true', wait_ms: 10_000 });
    }
  });
  await session.close();
  await deckhand.stop();
  fillHistory(stateFolder, 10_000 * times);

  const history = sourceText('prompts', 140_000 * times).split('\n');
  const config = { history: history.map((display) => ({ display })) };
  writeFileSync(join(home, '.claude.json'), JSON.stringify(config, null, 2));
}
