import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { electronFlags } from '../../scripts/desktop/electron-flags.ts';
import { waitForTrayIcon } from '../../scripts/desktop/windows.ts';
import { ensureElectron } from '../../scripts/setup/electron.ts';
import { runInBackground } from '../background.ts';
import { prepareDeckhand } from '../contenders/deckhand.ts';
import { makeFolder, throwawayEnv } from '../data/folders.ts';
import { fixturePath } from '../fixture.ts';
import { cpuTimeOf, hasEnded, memoryOf } from '../processes.ts';
import type { Bench, Row } from '../workload.ts';

interface Usage {
  memory: number;
  cpu: number;
}

const SETTLE_MS = 4000;
// CPU time comes in steps of 10 ms, so this resolves 0.1%.
const WATCH_MS = 10_000;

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
  await setTimeout(SETTLE_MS);
  const before = cpuTimeOf(pid);
  await setTimeout(WATCH_MS);
  assert.ok(!hasEnded(pid), 'The app ended while it was idle.');
  return { memory: memoryOf([pid]), cpu: (100 * (cpuTimeOf(pid) - before)) / WATCH_MS };
}
