import { randomBytes } from 'node:crypto';
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { waitForPanel, waitForTrayIcon, type ScreenWindow } from './windows.ts';

export interface VirtualDesktop extends AsyncDisposable {
  /** Lay this over a process's environment to put it on this desktop. */
  env: Record<string, string>;
  /** Waits until an app's icon is in the tray, and says where. */
  waitForTrayIcon(): Promise<ScreenWindow>;
  /** Ends the desktop's own processes. Apps on it are their starter's to end. */
  stop(): Promise<void>;
}

const PANEL = '--edge top --align right --widthtype pixel --width 100 --height 32'.split(' ');

/** Starts a private X display with a session bus, a window manager and a tray. */
export async function startVirtualDesktop(size = '1280x720'): Promise<VirtualDesktop> {
  await using starting = new AsyncDisposableStack();
  const home = starting.use(await mkdtempDisposable(join(tmpdir(), 'deckhand-desktop-'))).path;
  const env: Record<string, string> = {
    XAUTHORITY: join(home, 'xauthority'),
    // Keep apps off the developer's own Wayland session and accessibility bus.
    XDG_SESSION_TYPE: 'x11',
    GDK_BACKEND: 'x11',
    NO_AT_BRIDGE: '1',
  };

  /** Starts a part of the desktop, and returns a way to wait for its first line of output. */
  const launch = (program: string, args: string[]): (() => Promise<string>) => {
    const child = execa(program, args, {
      env: { PATH: process.env.PATH, HOME: home, ...env },
      extendEnv: false,
      stdin: 'ignore',
    });
    // Every part ends by being killed. One that ends early fails the wait for it.
    const ended = child.catch((error: unknown) => error);
    starting.defer(async () => {
      child.kill();
      await ended;
    });
    return async () => {
      const lines = createInterface({ input: child.stdout });
      for await (const line of lines) return line;
      throw new Error(`${program} ended before it was ready.`, { cause: await ended });
    };
  };

  // The server ignores a cookie's display number, and has not chosen its own yet; clients need it.
  const cookie = randomBytes(16).toString('hex');
  const authorise = (display: string) => execa('xauth', ['add', display, '.', cookie], { env });
  await authorise(':0');
  const screen = `-displayfd 1 -screen 0 ${size}x24 -nolisten tcp -noreset`.split(' ');
  env.DISPLAY = `:${await launch('Xvfb', [...screen, '-auth', join(home, 'xauthority')])()}`;
  await authorise(env.DISPLAY);

  const bus = [
    `--config-file=${join(import.meta.dirname, 'session-bus.conf')}`,
    `--address=unix:dir=${home}`,
  ];
  env.DBUS_SESSION_BUS_ADDRESS = await launch('dbus-daemon', [...bus, '--print-address'])();
  await launch('openbox', ['--sm-disable', '--startup', 'echo ready'])();
  launch('trayer', PANEL);
  await waitForPanel(env);

  const running = starting.move();
  const stop = (): Promise<void> => running.disposeAsync();
  return {
    env,
    waitForTrayIcon: () => waitForTrayIcon(env),
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
