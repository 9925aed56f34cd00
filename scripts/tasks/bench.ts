import { execa } from 'execa';
import { startVirtualDesktop } from '../desktop/virtual-desktop.ts';
import { runProgram } from '../run-program.ts';
import { DESKTOP_PACKAGES, ensureDebianPackages } from '../setup/debian-packages.ts';
import { ensurePeers } from '../setup/peers.ts';
import { TaskError } from '../task-error.ts';
import { packageApp } from './package.ts';

const UNSHARE =
  process.getuid?.() === 0 ? ['--net'] : ['--net', '--map-current-user', '--keep-caps'];
// Playwright reaches the window over loopback, which is down in a new namespace.
const WITH_LOOPBACK = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];

export async function bench(filters: string[]): Promise<void> {
  if ((await execa('unshare', [...UNSHARE, 'true'], { reject: false })).failed) {
    throw new TaskError(
      'The benchmark needs Linux with `unshare --net`, to keep its peers offline.',
    );
  }
  await ensureDebianPackages([...DESKTOP_PACKAGES, 'iproute2']);
  await ensurePeers();
  await packageApp();
  // Started outside the namespace: inside, Xvfb would take a display in use for a free one.
  await using desktop = await startVirtualDesktop(filters[0] === 'scale' ? '3840x2160' : undefined);
  // Ctrl-C reaches the benchmark too; stay to clear up after it.
  process.on('SIGINT', () => {});
  // The whole run shares one namespace, so that no contender's time includes making one.
  await runProgram(
    'unshare',
    [...UNSHARE, ...WITH_LOOPBACK, process.execPath, 'bench/index.ts', ...filters],
    {
      DECKHAND_BENCH_DESKTOP: JSON.stringify(desktop.env),
    },
  );
}
