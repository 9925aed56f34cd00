import { electronFlags } from '../desktop/electron-flags.ts';
import { builtCommand, repository } from '../locations.ts';
import { runProgram } from '../run-program.ts';
import { ELECTRON_LIBRARIES, ensureDebianPackages } from '../setup/debian-packages.ts';
import { ensureElectron } from '../setup/electron.ts';
import { build } from './build.ts';

export async function start(args: string[]): Promise<void> {
  await build();
  if (!hasDisplay()) {
    console.log('There is no display, so Deckhand runs without its tray (`deckhand serve`).');
    await runProgram(process.execPath, [builtCommand, 'serve', ...args]);
    return;
  }
  await ensureDebianPackages(ELECTRON_LIBRARIES);
  const electron = await ensureElectron();
  console.log('Starting Deckhand: look for the anchor in your tray.');
  await runProgram(electron.executable, [repository, ...electronFlags, ...args], electron.env);
}

function hasDisplay(): boolean {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env;
  return process.platform !== 'linux' || Boolean(DISPLAY) || Boolean(WAYLAND_DISPLAY);
}
