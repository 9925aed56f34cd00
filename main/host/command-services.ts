import path from 'node:path';
import { builtFile } from '../base/built-file.ts';
import { unpacked } from '../base/unpacked.ts';
import { AgeClock } from '../core/clock.ts';
import { CommandHistory } from '../core/commands/command-history.ts';
import { CommandRunner } from '../core/commands/command-runner.ts';
import { JobStore } from '../core/jobs/job-store.ts';
import { Jobs } from '../core/jobs/jobs.ts';
import { Locks } from '../core/locks/locks.ts';
import { Launcher } from '../core/process/launch.ts';
import { Sandbox } from '../core/sandbox/sandbox.ts';
import { ScreenshotFolder } from '../core/screenshots/screenshot-folder.ts';
import { ScreenshotGrants } from '../core/screenshots/screenshot-grants.ts';
import { dayMs, hourMs } from '../core/units.ts';
import { appFolder } from '../link/desktop-launch.ts';
import type { ShellParts } from '../servers/shell/shell-services.ts';
import type { CoreServices } from './core-services.ts';

const keptMs = 7 * dayMs;

export interface CommandServices extends ShellParts {
  history: CommandHistory;
  close(): Promise<void>;
}

export async function openCommandServices(core: CoreServices): Promise<CommandServices> {
  const { stateFolder, scratchFolder, database, changes, access } = core;
  const helper = unpacked(builtFile(appFolder, 'apply-seccomp'));
  const sandbox = new Sandbox({ stateFolder, helper, preferences: core.preferences });
  const launcher = new Launcher(stateFolder, sandbox);
  const history = new CommandHistory(database, changes);
  const shared = { launcher, access, history, changes };
  const runner = new CommandRunner({ ...shared, scratchFolder });
  const jobs = new Jobs({
    ...shared,
    folder: path.join(stateFolder, 'jobs'),
    supervisorScript: builtFile(appFolder, 'supervisor.cjs'),
    store: new JobStore(database),
  });
  const locks = new Locks(database, changes, access);
  access.lockObjection = (caller, place) => locks.objection(caller, place);
  const screenshotGrants = new ScreenshotGrants(database, changes);
  const screenshots = new ScreenshotFolder(path.join(stateFolder, 'screenshots'));
  await jobs.open();

  const clock = new AgeClock();
  async function expire(): Promise<void> {
    const before = clock.cutoff(keptMs);
    history.expire(before);
    await Promise.all([jobs.expire(before), screenshots.expire(before)]);
    // A job may have used its temp folder for longer than that.
    if (!jobs.list().some((job) => job.isRunning && job.record.bounds))
      await sandbox.expire(before);
  }
  const sweep = (): void =>
    void expire().catch((error: unknown) => console.error('Cannot clear old jobs:', error));
  const hourly = setInterval(sweep, hourMs).unref();
  sweep();

  async function close(): Promise<void> {
    clearInterval(hourly);
    locks.close();
    await Promise.all([jobs.close(), launcher.close()]);
    history.flush();
  }
  return { launcher, runner, jobs, locks, screenshotGrants, screenshots, history, close };
}
