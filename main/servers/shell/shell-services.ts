import type { Access } from '../../core/access/access.ts';
import type { Batches } from '../../core/batches/batches.ts';
import type { CommandRunner } from '../../core/commands/command-runner.ts';
import type { Jobs } from '../../core/jobs/jobs.ts';
import type { Locks } from '../../core/locks/locks.ts';
import type { Launcher } from '../../core/process/launch.ts';
import type { Capture } from '../../core/screenshots/capture.ts';
import type { ScreenshotFolder } from '../../core/screenshots/screenshot-folder.ts';
import type { ScreenshotGrants } from '../../core/screenshots/screenshot-grants.ts';

export interface ShellParts {
  launcher: Launcher;
  runner: CommandRunner;
  jobs: Jobs;
  locks: Locks;
  screenshotGrants: ScreenshotGrants;
  screenshots: ScreenshotFolder;
}

export interface ShellServices extends ShellParts {
  access: Access;
  batches: Batches;
  scratchFolder: string;
  /** Undefined in a headless host. */
  capture: Capture | undefined;
}
