import type { Control } from '../contract/control/control.ts';
import { action, submenu, type MenuItem } from './menu-items.ts';

export async function screenshotsMenu(control: Control): Promise<MenuItem[]> {
  const items = (await control('listScreenshotAccess', {})).map(({ client, state }) =>
    action(state === 'granted' ? `Revoke for ${client}` : `Let ${client} ask again`, () =>
      control('revokeScreenshots', { client }),
    ),
  );
  return items.length > 0 ? [submenu('Screenshots', items)] : [];
}
