import type { Access } from '../../core/access/access.ts';
import type { Locks } from '../../core/access/locks.ts';
import type { CommandRunner } from '../../core/exec/commands/command-runner.ts';
import type { Jobs } from '../../core/exec/jobs/jobs.ts';
import type { Launcher } from '../../core/exec/launcher.ts';
import type { UnsandboxedCommands } from '../../core/exec/sandbox/unsandboxed.ts';
import type { BatchRunner } from '../../core/files/batches/batch-runner.ts';
import type { SearchServices } from '../../core/files/search/search-area.ts';
import type { Capture } from '../../core/screenshots/capture.ts';
import type { ScreenshotFolder } from '../../core/screenshots/screenshot-folder.ts';
import type { ScreenshotGrants } from '../../core/screenshots/screenshot-grants.ts';

export interface ShellServices extends SearchServices {
  launcher: Launcher;
  unsandboxed: UnsandboxedCommands;
  runner: CommandRunner;
  jobs: Jobs;
  locks: Locks;
  screenshotGrants: ScreenshotGrants;
  screenshots: ScreenshotFolder;
  access: Access;
  batches: BatchRunner;
  /** Undefined in a headless host. */
  capture: Capture | undefined;
}
