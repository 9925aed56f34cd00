import { electronFlags } from '../../scripts/desktop/electron-flags.ts';
import { waitForTrayIcon } from '../../scripts/desktop/windows.ts';
import { ensureElectron } from '../../scripts/setup/electron.ts';
import { runInBackground } from '../background.ts';
import { prepareDeckhand } from '../contenders/deckhand.ts';
import { makeFolder, throwawayEnv } from '../data/folders.ts';
import { fixturePath } from '../fixture.ts';
import { idleCpuOf, memoryOf } from '../processes.ts';
import type { Bench, Row } from '../workload.ts';

interface Usage {
  memory: number;
  cpu: number;
}

export async function idle(bench: Bench): Promise<Row[]> {
  // One at a time, or they would share the pages of the system's libraries.
  const floor = await bareElectronUsage(bench);
  const deckhand = await prepareDeckhand(bench, 'desktop', makeFolder(bench));
  await (await deckhand.connect()).close();
  const desktop = await watch(await deckhand.hostPid());
  return [
    {
      title: 'Idle in the tray, PSS (the floor is bare Electron)',
      unit: 'MiB',
      values: { floor: floor.memory, desktop: desktop.memory },
      target: { limit: 260 },
    },
    {
      title: 'Idle in the tray, CPU',
      unit: '%',
      values: { floor: floor.cpu, desktop: desktop.cpu },
      target: { limit: 0.2 },
    },
  ];
}

async function bareElectronUsage(bench: Bench): Promise<Usage> {
  await using cleanUp = new AsyncDisposableStack();
  const { executable: command } = await ensureElectron();
  const args = [fixturePath('bare-tray.cjs'), ...electronFlags];
  const env = { ...throwawayEnv(bench), ...bench.desktopEnv };
  const pid = runInBackground({ ...bench, cleanUp }, { command, args, env });
  await waitForTrayIcon(env);
  return await watch(pid);
}

async function watch(pid: number): Promise<Usage> {
  const cpu = await idleCpuOf(pid, 4000);
  return { memory: memoryOf([pid]), cpu };
}
