import type { JobSummary } from '../contract/control/jobs.ts';
import type { Control } from '../contract/control/control.ts';
import { baseName, describeKill } from '../contract/wording.ts';
import { clipAround } from '../platform/strings.ts';
import { confirm } from './dialogs.ts';
import { action, limited, note, submenu, type MenuItem } from './menu-items.ts';

const maxTitleChars = 50;
const maxJobs = 5;

export async function jobsMenu(control: Control): Promise<MenuItem[]> {
  const running = (await control('listJobs', {}))
    .filter((job) => job.running)
    .map((job) => ({ id: job.id, ...jobItem(job, control) }));
  return limited(running, maxJobs, control);
}

export function jobTitle({ name, command }: JobSummary): string {
  return clipAround(name || command, 0, maxTitleChars);
}

function jobItem(job: JobSummary, control: Control): MenuItem {
  const kill = async (): Promise<void> => {
    if (await confirm(`Kill ${jobTitle(job)}?`, describeKill(1), 'Kill'))
      await control('killJob', { id: job.id });
  };
  return submenu(`Running: ${jobTitle(job)}`, [
    note(`Started by ${job.client} in ${baseName(job.cwd)}`),
    action('Kill…', kill),
  ]);
}
