import type { JobSummary, ScreenshotAccess } from '../contract/control/commands.ts';
import type { Control } from '../contract/control/control.ts';
import { baseName } from '../contract/wording.ts';
import { clipAround } from '../platform/strings.ts';
import { confirm } from './dialogs.ts';
import { action, limited, note, submenu, type MenuItem } from './menu-items.ts';

const maxTitleChars = 50;
const maxJobs = 5;

/** Running jobs, and who may take screenshots. */
export async function jobsMenu(control: Control): Promise<MenuItem[]> {
  const [jobs, clients] = await Promise.all([
    control('listJobs', {}),
    control('listScreenshotAccess', {}),
  ]);
  const running = jobs
    .filter((job) => job.running)
    .map((job) => ({ id: job.id, ...jobItem(job, control) }));
  const answered = clients.map((access) => answerItem(access, control));
  return [
    ...limited(running, maxJobs, control),
    ...(answered.length > 0 ? [submenu('Screenshots', answered)] : []),
  ];
}

export function jobTitle({ name, command }: JobSummary): string {
  return clipAround(name || command, 0, maxTitleChars);
}

function jobItem(job: JobSummary, control: Control): MenuItem {
  const kill = async (): Promise<void> => {
    const detail = 'It ends at once, with all that it started. Its log is kept.';
    if (await confirm(`Kill ${jobTitle(job)}?`, detail, 'Kill'))
      await control('killJob', { id: job.id });
  };
  return submenu(`Running: ${jobTitle(job)}`, [
    note(`Started by ${job.client} in ${baseName(job.cwd)}`),
    action('Kill…', kill),
  ]);
}

function answerItem({ client, state }: ScreenshotAccess, control: Control): MenuItem {
  const text = state === 'granted' ? `Revoke for ${client}` : `Let ${client} ask again`;
  return action(text, () => control('revokeScreenshots', { client }));
}
