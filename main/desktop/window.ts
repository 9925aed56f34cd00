import path from 'node:path';
import { app, BrowserWindow, Menu, nativeTheme } from 'electron';
import type { ViewName } from '../contract/control/host.ts';
import type { Host } from '../host/host.ts';
import { connectWindow } from './window-ipc.ts';

let current: BrowserWindow | undefined;

/** No window, and no process for one, exists until this is called or after it is closed. */
export function showWindow(host: Host, view?: ViewName): void {
  // The page follows its fragment, so this needs no channel of its own.
  if (view) void current?.webContents.executeJavaScript(`location.hash = ${JSON.stringify(view)}`);
  current ??= createWindow(host, view).once('closed', () => (current = undefined));
  if (current.isMinimized()) current.restore();
  current.show();
  app.focus({ steal: true });
}

function createWindow(host: Host, view: ViewName | undefined): BrowserWindow {
  const inApp = (...deps: string[]): string => path.join(app.getAppPath(), ...deps);
  // On macOS, copy and paste work only through a menu.
  const menus = [{ role: 'appMenu' }, { role: 'editMenu' }, { role: 'windowMenu' }] as const;
  Menu.setApplicationMenu(
    process.platform === 'darwin' ? Menu.buildFromTemplate([...menus]) : null,
  );

  const window = new BrowserWindow({
    title: 'Deckhand',
    icon: inApp('resources', 'icon.png'),
    width: 1080,
    height: 700,
    minWidth: 720,
    minHeight: 480,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#1b1d21' : '#ffffff',
    webPreferences: {
      preload: inApp('out', 'preload', 'index.cjs'),
      sandbox: true,
      contextIsolation: true,
      spellcheck: false,
    },
  });
  confine(window);
  connectWindow(window, host);
  void window.loadFile(inApp('out', 'renderer', 'index.html'), { hash: view });
  return window;
}

/** The page shows text from agents, so it can go nowhere, open nothing and is granted nothing. */
function confine({ webContents }: BrowserWindow): void {
  webContents.on('will-frame-navigate', (event) => event.preventDefault());
  webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  webContents.session.setPermissionRequestHandler((_contents, _permission, answer) =>
    answer(false),
  );
  webContents.session.setPermissionCheckHandler(() => false);
  webContents.on('render-process-gone', () =>
    BrowserWindow.fromWebContents(webContents)?.destroy(),
  );
}
