import path from 'node:path';
import { app, Menu, Tray } from 'electron';
import type { Topic } from '../contract/control/control.ts';
import { describeRunningJobs } from '../contract/wording.ts';
import type { Host } from '../host/host.ts';
import { trayMenu } from './tray-menu.ts';

const tooltips = {
  idle: 'Deckhand',
  busy: 'Deckhand: agents are working',
  attention: 'Deckhand needs you',
  paused: 'Deckhand: all agents are paused.',
};
const topics: Topic[] = [
  'roots',
  'requests',
  'pause',
  'activity',
  'connections',
  'jobs',
  'projects',
];

const historyDelayMs = 1000;

type TrayState = keyof typeof tooltips;

/** The icon and its menu are rebuilt from the control API whenever something changes. */
export function createTray({ control, events }: Host): void {
  const tray = new Tray(iconPath('idle'));
  let shownState: TrayState | undefined;
  let shownMenu = '';

  async function refresh(): Promise<void> {
    const status = await control('status', {});
    const { paused, busy, runningJobs } = status;
    const { items, needsAttention } = await trayMenu(control, status);
    const state = stateOf({ paused, attention: needsAttention, busy });
    if (state !== shownState) {
      tray.setImage(iconPath(state));
      shownState = state;
    }
    tray.setToolTip(tooltips[state] + (paused ? describeRunningJobs(runningJobs) : ''));
    // Replacing the menu closes it under the user's pointer, so only when it differs.
    if (JSON.stringify(items) === shownMenu) return;
    shownMenu = JSON.stringify(items);
    tray.setContextMenu(Menu.buildFromTemplate(items));
  }

  let pending: NodeJS.Immediate | undefined;
  const refreshSoon = (): void => {
    clearImmediate(pending);
    pending = setImmediate(() => void refresh().catch(console.error));
  };
  for (const topic of topics) events.on(topic, refreshSoon);
  // Agents add entries many times a second.
  let historyTimer: NodeJS.Timeout | undefined;
  events.on('history', () => {
    historyTimer ??= setTimeout(() => {
      historyTimer = undefined;
      refreshSoon();
    }, historyDelayMs).unref();
  });
  refreshSoon();

  if (process.platform === 'win32') tray.on('click', () => tray.popUpContextMenu());
}

function stateOf(holds: Partial<Record<TrayState, boolean>>): TrayState {
  return (['paused', 'attention', 'busy'] as const).find((state) => holds[state]) ?? 'idle';
}

/** macOS tints an image whose name ends in Template to suit the menu bar. */
function iconPath(state: TrayState): string {
  const suffix = process.platform === 'darwin' ? 'Template' : '';
  return path.join(app.getAppPath(), 'resources', 'tray', `${state}${suffix}.png`);
}
