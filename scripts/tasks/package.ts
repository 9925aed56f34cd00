import { runProgram } from '../run-program.ts';
import { ensureElectron } from '../setup/electron.ts';
import { build } from './build.ts';

/** Builds, and packages into dist/ around the Electron at hand. `args` are electron-builder's. */
export async function packageApp(args: string[] = []): Promise<void> {
  const { folder, version } = await ensureElectron();
  await build();
  await runProgram('electron-builder', [
    ...(args.length > 0 ? args : ['--dir']),
    '--publish=never',
    `--config.electronDist=${folder}`,
    `--config.electronVersion=${version}`,
  ]);
}
