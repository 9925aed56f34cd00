import { execa } from 'execa';
import { waitFor } from './wait-for.ts';

/** An X window and its place on the screen, in pixels. */
export interface ScreenWindow {
  id: string;
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Waits until an app's icon is in the tray. */
export async function waitForTrayIcon(env: NodeJS.ProcessEnv): Promise<ScreenWindow> {
  const panel = await waitForPanel(env);
  return waitFor('an icon in the tray', async () => {
    // An app's icon is the only window with a class inside the panel.
    const { stdout } = await execa('xwininfo', ['-tree', '-id', panel], { env, reject: false });
    const id = /^\s+(0x\w+) .*: \("/m.exec(stdout)?.[1];
    const icon = id === undefined ? undefined : await locate(env, id);
    // It is one pixel wide until the panel has made room for it.
    return icon && icon.width > 1 && icon;
  });
}

export function waitForPanel(env: NodeJS.ProcessEnv): Promise<string> {
  return waitFor('the tray panel', async () => {
    // A window manager that is still starting may not see the panel until another event wakes it.
    await execa('xprop', ['-root', '-f', 'WAKE', '8s', '-set', 'WAKE', ''], { env });
    return (await findVisible(env, ['--class', 'trayer']))[0];
  });
}

/** The menus and submenus that are open. */
export async function findMenus(env: NodeJS.ProcessEnv): Promise<ScreenWindow[]> {
  const menus: ScreenWindow[] = [];
  for (const id of await findVisible(env, ['--maxdepth', '1', '--class', '.'])) {
    const type = await execa('xprop', ['-id', id, '_NET_WM_WINDOW_TYPE'], { env, reject: false });
    const menu = type.stdout.endsWith('_MENU') && (await locate(env, id));
    if (menu) menus.push(menu);
  }
  return menus;
}

async function findVisible(env: NodeJS.ProcessEnv, criteria: string[]): Promise<string[]> {
  // xdotool fails when nothing matches.
  const options = { env, lines: true, reject: false } as const;
  return (await execa('xdotool', ['search', '--onlyvisible', ...criteria], options)).stdout;
}

/** Gives nothing for a window that is hidden, or has just gone. */
async function locate(env: NodeJS.ProcessEnv, id: string): Promise<ScreenWindow | undefined> {
  const { stdout } = await execa('xwininfo', ['-id', id], { env, reject: false });
  if (!stdout.includes('IsViewable')) return undefined;
  const field = (name: string): number => Number(new RegExp(`${name}: +(\\S+)`).exec(stdout)?.[1]);
  return {
    id,
    x: field('Absolute upper-left X'),
    y: field('Absolute upper-left Y'),
    width: field('Width'),
    height: field('Height'),
  };
}
