import { runProgram } from '../run-program.ts';
import { ensureElectron } from '../setup/electron.ts';
import { build } from './build.ts';

/** Builds, and makes the unpacked app in dist/ around the Electron that is already at hand. */
export async function packageApp(): Promise<void> {
  const { folder, version } = await ensureElectron();
  await build();
  await runProgram('electron-builder', [
    '--dir',
    '--publish=never',
    `--config.electronDist=${folder}`,
    `--config.electronVersion=${version}`,
  ]);
}
