import assert from 'node:assert/strict';
import type { ElectronApplication, Page } from 'playwright-core';
import { median, quantile } from 'simple-statistics';
import { waitForTrayIcon } from '../../scripts/desktop/windows.ts';
import { repository } from '../../scripts/locations.ts';
import { prepareDeckhand } from '../contenders/deckhand.ts';
import { closePage, driveApp, openPage } from '../contenders/driven-app.ts';
import { makeFolder, throwawayEnv } from '../data/folders.ts';
import { fillHistory } from '../data/history.ts';
import { smallFiles } from '../data/source-text.ts';
import { fixturePath } from '../fixture.ts';
import { race, type Trial } from '../race.ts';
import type { Session } from '../session.ts';
import type { Bench, Row } from '../workload.ts';

const ENTRIES = 100_000;
const FRAMES = 240;
const FLOOD = `node -e "const b = ('x'.repeat(99) + '\\n').repeat(1000); setInterval(() => process.stdout.write(b), 10)"`;

export async function window(bench: Bench): Promise<Row[]> {
  const deckhand = await prepareDeckhand(bench, 'desktop', makeFolder(bench, smallFiles(1)));
  const first = await deckhand.connect();
  await first.call('ops_batch', {
    idempotency_key: 'first',
    steps: [{ op: 'write_text', path: 'a.ts', content: 'a' }],
  });
  await deckhand.stop();
  await first.close();
  fillHistory(deckhand.env.DECKHAND_HOME, ENTRIES);

  const bare = await driveApp(bench, [fixturePath('bare-window.cjs')], {
    ...throwawayEnv(bench),
    ...bench.desktopEnv,
  });
  const app = await driveApp(bench, [repository, '--background'], deckhand.env);
  await waitForTrayIcon(deckhand.env);
  const trials = {
    floor: openingTrial(bare, 'Empty'),
    desktop: openingTrial(app, 'Approved folders'),
  };
  const opening = (await race(trials, { warmUp: 2, rounds: 9 })).ms;

  const session = await deckhand.connect();
  const job = JSON.parse(await session.call('job_start', { command: FLOOD })) as { job_id: string };
  bench.cleanUp.defer(async () => {
    await session.call('job_kill', { job_id: job.job_id });
  });
  const unwatched = await readTime(session);
  const page = await openPage(app);
  await page.getByRole('button', { name: 'Jobs' }).click();
  await page.locator('.xterm-rows').getByText('xxxxxxxx').first().waitFor();
  const [flooded, watched] = [await frameTime(page), await readTime(session)];
  await page.getByRole('button', { name: 'History' }).click();
  await page.getByRole('listbox').waitFor();
  const scrolled = await frameTime(page);
  assert.ok(
    (await page.evaluate<number>("document.querySelector('[role=listbox]').scrollTop")) > 20_000,
  );

  const smooth = { limit: 34 };
  return [
    {
      title: 'Open the window, to its content (the floor is an empty one)',
      unit: 'ms',
      values: opening,
      target: { limit: 3, of: 'floor' },
    },
    {
      title: 'Frame time p95, watching a job print 10 MB/s',
      unit: 'ms',
      values: { desktop: flooded },
      target: smooth,
    },
    {
      title: 'Frame time p95, scrolling 100,000 history entries beside that job',
      unit: 'ms',
      values: { desktop: scrolled },
      target: smooth,
    },
    {
      title: 'Read 1 KB while the window shows that job (the floor is with no window)',
      unit: 'ms',
      values: { floor: unwatched, desktop: watched },
      target: { limit: 1.5, of: 'floor' },
    },
  ];
}

/** Ends at the page's own record of its largest paint, so that watching it costs nothing. */
function openingTrial(app: ElectronApplication, text: string): Trial {
  return async () => {
    const start = Date.now();
    const page = await openPage(app);
    await page.getByText(text).waitFor();
    const painted =
      await page.evaluate<number>(`new Promise((resolve) => requestAnimationFrame(() => setTimeout(() =>
      new PerformanceObserver((list) => resolve(performance.timeOrigin + list.getEntries().at(-1).startTime))
        .observe({ type: 'largest-contentful-paint', buffered: true }), 100)))`);
    await closePage(app, page);
    return { ms: painted - start, reply: '' };
  };
}

/** Scrolls whatever list is shown by four rows a frame. */
async function frameTime(page: Page): Promise<number> {
  const times = await page.evaluate<number[]>(`(async () => {
    const times = [];
    for (let last = await new Promise(requestAnimationFrame); times.length < ${FRAMES}; ) {
      document.querySelector('[role=listbox]').scrollTop += 208;
      const now = await new Promise(requestAnimationFrame);
      times.push(now - last);
      last = now;
    }
    return times;
  })()`);
  return quantile(times, 0.95);
}

async function readTime(session: Session): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < 6000; round += 1) {
    const start = performance.now();
    const reply = await session.call('ops_batch', {
      steps: [{ op: 'read_text', path: 'file-0.ts' }],
    });
    times.push(performance.now() - start);
    assert.ok(reply.includes('const '));
  }
  return median(times.slice(3000));
}
