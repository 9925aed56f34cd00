import path from 'node:path';
import { app, dialog } from 'electron';
import type { Host } from '../host/host.ts';
import { ownAppImage } from '../platform/app-image.ts';
import { Failure, toFailure } from '../platform/errors.ts';

/** Must run before Electron is ready. */
export function configureApp(stateFolder: string): void {
  app.setPath('userData', path.join(stateFolder, 'electron'));
  app.setAppUserModelId('app.deckhand');
  // Nothing here needs the GPU, and its process would double the memory of an idle tray.
  app.disableHardwareAcceleration();
  app.dock?.hide();
  // With no listener, Electron quits when the last window closes.
  app.on('window-all-closed', () => undefined);
}

/** Whether a bridge or a login started the app, so that nobody is waiting to see it. */
export function isInBackground(): boolean {
  if (process.argv.includes('--background')) return true;
  // A login item on macOS takes no arguments.
  return process.platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin;
}

/** Where user namespaces are off, an AppImage's launcher silently turns Chromium's sandbox off. */
export function assertChromiumSandbox(): void {
  if (!ownAppImage() || process.getuid?.() === 0 || !app.commandLine.hasSwitch('no-sandbox'))
    return;
  throw new Failure(
    'unsupported',
    "The AppImage needs user namespaces for Chromium's sandbox, and this system restricts them. Install the deb instead.",
  );
}

/** Holds a quit until the host has finished its writes, and quits when the host is stopped. */
export function quitWithHost({ control, stopped }: Host): void {
  app.on('before-quit', (event) => {
    event.preventDefault();
    void control('stop', { reason: 'stopped' });
  });
  // On macOS, opening the app again starts no second process.
  app.on('activate', () => void control('show', {}));
  void stopped.then(() => app.exit());
}

export function reportFailedStart(error: unknown): void {
  console.error(error);
  if (!isInBackground()) dialog.showErrorBox('Deckhand cannot start', toFailure(error).message);
  app.exit(1);
}
