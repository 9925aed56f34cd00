import { app } from 'electron';
import { commandLevel, covers } from '../contract/access.ts';
import type { Control } from '../contract/control/control.ts';
import type { HostStatus } from '../contract/control/host.ts';
import { counted, describeKill } from '../contract/wording.ts';
import { confirm, showProblem } from './dialogs.ts';
import { folderMenu } from './folder-menu.ts';
import { jobsMenu } from './jobs-menu.ts';
import { action, separator, type MenuItem } from './menu-items.ts';
import { requestMenu } from './request-menu.ts';
import { screenshotsMenu } from './screenshots-menu.ts';
import { serversMenu } from './servers-menu.ts';
import { sessionsMenu } from './sessions-menu.ts';

const damage = 'Stored data was damaged';

/** Whatever waits for the user comes first. */
export async function trayMenu(
  control: Control,
  status: HostStatus,
): Promise<{ items: MenuItem[]; needsAttention: boolean }> {
  const { requests, problems } = status;
  // The self-test waits until somebody asks for commands.
  const test = requests.some((each) => each.kind === 'folder' && covers(each.level, commandLevel));
  const noSandbox = await control('getSandboxProblem', { test });
  const [folders, servers, sessions, jobs, screenshots] = await Promise.all([
    folderMenu(noSandbox, control),
    serversMenu(control),
    sessionsMenu(control),
    jobsMenu(control),
    screenshotsMenu(control),
  ]);
  const waiting = [
    ...requestMenu(requests, noSandbox, control),
    ...servers.troubles,
    ...problems.map((problem) => action(`${damage}…`, () => showProblem(damage, problem))),
  ];
  const groups = [
    waiting,
    [folders, ...servers.menu, ...sessions],
    [...jobs, ...screenshots],
    hostItems(status, control),
  ];
  return {
    items: groups.flatMap((group) => (group.length > 0 ? [separator, ...group] : [])).slice(1),
    needsAttention: waiting.length > 0,
  };
}

function hostItems({ paused, runningJobs }: HostStatus, control: Control): MenuItem[] {
  const jobs = counted(runningJobs, 'job');
  async function killJobs(): Promise<void> {
    const detail = describeKill(runningJobs);
    if (await confirm(`Kill ${jobs}?`, detail, 'Kill')) await control('killAllJobs', {});
  }
  const butJobs = runningJobs > 0 ? ` (${jobs} will run on)` : '';
  return [
    ...(paused && runningJobs > 0 ? [action(`Kill the ${jobs} still running…`, killJobs)] : []),
    action('Open Deckhand', () => control('show', {})),
    action(`Pause all agents${butJobs}`, () => control('setPaused', { paused: !paused }), {
      type: 'checkbox',
      checked: paused,
    }),
    { label: `Quit Deckhand${butJobs}`, click: () => app.quit() },
  ];
}
