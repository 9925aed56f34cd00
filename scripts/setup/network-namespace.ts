import { execa } from 'execa';
import { TaskError } from '../task-error.ts';
import { ensureDebianPackages } from './debian-packages.ts';

const UNSHARE =
  process.getuid?.() === 0 ? ['--net'] : ['--net', '--map-current-user', '--keep-caps'];
// Loopback is down in a new namespace.
const WITH_LOOPBACK = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];

/** The arguments of `unshare` that run a program with no network but loopback. */
export async function offlineArguments(): Promise<string[]> {
  if ((await execa('unshare', [...UNSHARE, 'true'], { reject: false })).failed)
    throw new TaskError('This needs Linux with `unshare --net`, to stay offline.');
  await ensureDebianPackages(['iproute2']);
  return [...UNSHARE, ...WITH_LOOPBACK];
}
