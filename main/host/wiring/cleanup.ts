import { scopeOf } from '../../core/access/caller.ts';
import type { Jobs } from '../../core/exec/jobs/jobs.ts';
import type { Sandbox } from '../../core/exec/sandbox/sandbox.ts';
import type { ScreenshotFolder } from '../../core/screenshots/screenshot-folder.ts';
import { AgeClock } from '../../platform/age-clock.ts';
import { dayMs, hourMs } from '../../platform/units.ts';

const retentionMs = 7 * dayMs;

interface CleanupDependencies {
  jobs: Jobs;
  screenshots: ScreenshotFolder;
  sandbox: Sandbox;
}

/** Removes old jobs, screenshots and caches, now and every hour. Returns a function that stops it. */
export function scheduleCleanup(deps: CleanupDependencies): () => void {
  const { jobs, screenshots, sandbox } = deps;
  const clock = new AgeClock();

  async function expire(): Promise<void> {
    const before = clock.cutoff(retentionMs);
    const busy = jobs.running.map(({ record }) => scopeOf(record.starter));
    await Promise.all([
      jobs.expire(before),
      screenshots.expire(before),
      sandbox.expire(before, busy),
    ]);
  }
  const sweep = (): void =>
    void expire().catch((error: unknown) => console.error('Cannot clear old jobs:', error));

  const hourly = setInterval(sweep, hourMs).unref();
  sweep();
  return () => clearInterval(hourly);
}
