import { statSync } from 'node:fs';
import { app } from 'electron';
import type { showWindow } from './window.ts';

/**
 * Chromium reads the window's files at the offsets that it learnt from the archive at start, so
 * after an upgrade it would show noise. The returned function then starts the new app instead.
 */
export function relaunchIfUpgraded(show: typeof showWindow): typeof showWindow {
  const atStart = stampOfApp();
  return (host, view) => {
    const now = stampOfApp();
    if (now === atStart) return show(host, view);
    // The upgrade is under way, or the app was uninstalled.
    if (now === undefined) return;
    app.relaunch({ args: process.argv.slice(1).filter((word) => word !== '--background') });
    void host.control('stop', { reason: 'handover' });
  };
}

function stampOfApp(): string | undefined {
  if (!app.isPackaged) return 'unpackaged';
  const stats = statSync(app.getAppPath(), { throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
}
