import { startVirtualDesktop } from '../desktop/virtual-desktop.ts';
import { runProgram } from '../run-program.ts';
import { DESKTOP_PACKAGES, ensureDebianPackages } from '../setup/debian-packages.ts';
import { offlineArguments } from '../setup/network-namespace.ts';
import { ensurePeers } from '../setup/peers.ts';
import { packageApp } from './package.ts';

export async function bench(filters: string[]): Promise<void> {
  const offline = await offlineArguments();
  await ensureDebianPackages(DESKTOP_PACKAGES);
  await ensurePeers();
  await packageApp();
  // Started outside the namespace: inside, Xvfb would take a display in use for a free one.
  await using desktop = await startVirtualDesktop(filters[0] === 'scale' ? '3840x2160' : undefined);
  // Ctrl-C reaches the benchmark too; stay to clear up after it.
  process.on('SIGINT', () => {});
  // The whole run shares one namespace, so that no contender's time includes making one.
  await runProgram('unshare', [...offline, process.execPath, 'bench/index.ts', ...filters], {
    DECKHAND_BENCH_DESKTOP: JSON.stringify(desktop.env),
  });
}
