import { readFileSync } from 'node:fs';
import { isInside } from './paths.ts';

const remoteType =
  /^(fuse(?!blk|ctl)|nfs|cifs|smb|9p|ceph|afs|virtiofs|vboxsf|lustre|gfs|ocfs|davfs)/;
const maxAgeMs = 1000;

let known: { mounts: [folder: string, isRemote: boolean][]; at: number } | undefined;

/**
 * The mount point of the network or FUSE file system that a path is on, if it is on one. Those can
 * change without an event, and can hang. On macOS and Windows it goes by the path.
 */
export function remoteMountOf(filePath: string): string | undefined {
  if (process.platform !== 'linux')
    return /^(\/Volumes\/[^/]+|\\\\[^\\?.][^\\]*\\[^\\]+)/.exec(filePath)?.[0];
  if (filePath.startsWith('/proc/')) return undefined;
  if (!known || performance.now() - known.at > maxAgeMs)
    known = { mounts: readMounts(), at: performance.now() };
  const [folder, isRemote] = known.mounts.findLast(([each]) => isInside(each, filePath)) ?? [];
  return isRemote ? folder : undefined;
}

/** The remote mounts and those inside them, outermost first. Reading this touches none of them. */
function readMounts(): [string, boolean][] {
  const lines = readFileSync('/proc/self/mounts', 'utf8').trim().split('\n');
  const all = lines.map((line): [string, boolean] => {
    const [, folder = '', type = ''] = line.split(' ');
    const unescaped = folder.replaceAll(/\\(\d{3})/g, (_, code: string) =>
      String.fromCharCode(parseInt(code, 8)),
    );
    return [unescaped, remoteType.test(type)];
  });
  return all
    .filter(([folder]) => all.some(([outer, isRemote]) => isRemote && isInside(outer, folder)))
    .toSorted(([left], [right]) => left.length - right.length);
}
