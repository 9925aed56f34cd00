import { parseEnv } from 'node:util';
import { execa } from 'execa';
import { startVirtualDesktop, type VirtualDesktop } from '../../scripts/desktop/virtual-desktop.ts';
import { waitFor } from '../../scripts/desktop/wait-for.ts';
import { findMenus, type ScreenWindow } from '../../scripts/desktop/windows.ts';

export interface Desktop extends VirtualDesktop {
  /** Right-clicks the tray icon, and waits until its menu is drawn. */
  openTrayMenu(): Promise<Menu>;
  /** Opens the menu and clicks an item, or with more indexes an item of its submenu. */
  clickTrayItem(index: number, ...inner: number[]): Promise<void>;
  /** Takes the folder that the system's picker of this title starts in, which is the home folder. */
  acceptPicker(title: string): Promise<void>;
  /** Presses the first button of the system's message box, whose default is Cancel. */
  confirmDialog(): Promise<void>;
  /** Saves the whole screen as a PNG. */
  screenshot(path: string): Promise<void>;
}

/** Indexes count as in `Array.at`, from 0 or from -1. Disabled items count; separators do not. */
export interface Menu {
  itemCount: number;
  width: number;
  openSubmenu(index: number): Promise<Menu>;
  click(index: number): Promise<void>;
  close(): Promise<void>;
}

type Env = VirtualDesktop['env'];

const BORDER = 3;
const TEXT_CONTRAST = 48;
// Wider than the gap under the dot of an i, narrower than that between two labels.
const ITEM_GAP = 5;

/** Starts a private desktop whose tray is worked with the mouse, as a person would. */
export async function startDesktop(): Promise<Desktop> {
  const desktop = await startVirtualDesktop();
  const { env } = desktop;

  async function openTrayMenu() {
    const { x, y, width, height } = await desktop.waitForTrayIcon();
    return openMenu(env, () =>
      xdotool(env, 'mousemove', x + width / 2, y + height / 2, 'click', 3),
    );
  }

  return {
    ...desktop,
    openTrayMenu,
    async clickTrayItem(index, ...inner) {
      let menu = await openTrayMenu();
      let current = index;
      for (const next of inner) {
        menu = await menu.openSubmenu(current);
        current = next;
      }
      await menu.click(current);
    },
    acceptPicker: (title) => acceptPicker(env, title),
    async confirmDialog() {
      // It takes keys once it has the focus, which a picker may still hold.
      await waitFor('the dialog', async () => {
        const active = await execa('xdotool', ['getactivewindow', 'getwindowname'], {
          env,
          reject: false,
        });
        return !active.failed && !active.stdout.includes('folder');
      });
      await xdotool(env, 'key', 'shift+Tab', 'space');
    },
    async screenshot(path) {
      await execa('import', ['-silent', '-window', 'root', `png:${path}`], { env });
    },
  };
}

async function acceptPicker(env: Env, title: string): Promise<void> {
  const search = ['search', '--onlyvisible', '--name', title];
  const locate = async () =>
    parseEnv(
      (await execa('xdotool', [...search, 'getwindowgeometry', '--shell'], { env, reject: false }))
        .stdout,
    );
  await waitFor('the picker', async () => (await locate()).WINDOW);
  // The button does nothing until the folder has been listed.
  await waitFor('the picker to close', async () => {
    const { WINDOW, WIDTH, HEIGHT } = await locate();
    if (!WINDOW) return true;
    const overOpen = ['mousemove', '--window', WINDOW, `${WIDTH - 50}`, `${HEIGHT - 22}`];
    await execa('xdotool', [...overOpen, 'click', '1'], { env, reject: false });
    return false;
  });
}

async function openMenu(env: Env, open: () => Promise<void>): Promise<Menu> {
  const before = new Set((await findMenus(env)).map(({ id }) => id));
  await open();
  const { window, items } = await waitFor('a menu to be drawn', async () => {
    const opened = (await findMenus(env)).find(({ id }) => !before.has(id));
    const found = opened ? findItems(await readPixels(env, opened)) : [];
    return opened && found.length > 0 && { window: opened, items: found };
  });

  async function hover(index: number) {
    const row = items.at(index);
    if (row === undefined) throw new Error(`No item ${index} in a menu of ${items.length}.`);
    await xdotool(env, 'mousemove', window.x + window.width / 2, window.y + row);
    await waitFor(`item ${index} to light up, as an enabled one does`, async () => {
      const pixels = await readPixels(env, window);
      // The padding above the first item is never lit.
      return pixels[row][0] !== pixels[BORDER - 1][0];
    });
  }

  async function dismiss(...input: Array<string | number>) {
    await xdotool(env, ...input);
    await waitFor('the menu to close', async () => (await findMenus(env)).length === 0);
  }

  return {
    itemCount: items.length,
    width: window.width,
    openSubmenu: (index) => openMenu(env, () => hover(index)),
    async click(index) {
      await hover(index);
      await dismiss('click', 1);
    },
    close: () => dismiss('key', 'Escape', 'Escape'),
  };
}

/** Finds the middle of each line of text, so that no theme's or font's sizes are assumed. */
function findItems(pixels: Uint8Array[]): number[] {
  const lines: Array<{ top: number; bottom: number }> = [];
  for (const [y, row] of pixels.entries()) {
    if (Math.max(...row) - Math.min(...row) < TEXT_CONTRAST) continue;
    const last = lines.at(-1);
    if (last && y - last.bottom <= ITEM_GAP) last.bottom = y;
    else lines.push({ top: y, bottom: y });
  }
  return lines.map(({ top, bottom }) => Math.round((top + bottom) / 2));
}

/** The window's rows of pixels in grey, without its side borders. */
async function readPixels(env: Env, { x, y, width, height }: ScreenWindow): Promise<Uint8Array[]> {
  const inner = width - 2 * BORDER;
  const crop = `${inner}x${height}+${x + BORDER}+${y}`;
  const args = ['-silent', '-window', 'root', '-crop', crop, '-depth', '8', 'gray:-'];
  const { stdout } = await execa('import', args, {
    env,
    encoding: 'buffer',
    stripFinalNewline: false,
  });
  return Array.from({ length: height }, (_, row) =>
    stdout.subarray(row * inner, (row + 1) * inner),
  );
}

async function xdotool(env: Env, ...args: Array<string | number>): Promise<void> {
  const words = args.map((arg) => (typeof arg === 'number' ? String(Math.round(arg)) : arg));
  await execa('xdotool', words, { env });
}
