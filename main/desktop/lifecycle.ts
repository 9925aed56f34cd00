import path from 'node:path';
import { app, dialog } from 'electron';
import { toFailure } from '../core/failure.ts';
import type { Host } from '../host/host.ts';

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

export function reportFailedStart(error: unknown, isBackground: boolean): void {
  console.error(error);
  if (!isBackground) dialog.showErrorBox('Deckhand cannot start', toFailure(error).message);
  app.exit(1);
}
