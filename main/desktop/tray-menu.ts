import { app } from 'electron';
import type { Control } from '../contract/control/control.ts';
import { accessMenu } from './access-menu.ts';
import { jobsMenu } from './jobs-menu.ts';
import { action, separator, type MenuItem } from './menu-items.ts';
import { trustMenu } from './trust-menu.ts';

/** Whatever waits for the person comes first. */
export async function trayMenu(
  control: Control,
  paused: boolean,
): Promise<{ items: MenuItem[]; needsAttention: boolean }> {
  const sections = await Promise.all([accessMenu(control), trustMenu(control), jobsMenu(control)]);
  const requests = sections.flatMap((section) => section.requests);
  const last = [
    action('Open Deckhand', () => control('show', {})),
    action('Pause all agents', () => control('setPaused', { paused: !paused }), {
      type: 'checkbox',
      checked: paused,
    }),
    { label: 'Quit Deckhand', click: () => app.quit() },
  ];
  const groups = [requests, ...sections.map((section) => section.items), last].filter(
    (group) => group.length > 0,
  );
  return {
    items: groups.flatMap((group) => [separator, ...group]).slice(1),
    needsAttention: requests.length > 0,
  };
}
