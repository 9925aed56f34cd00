import { existsSync, readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { linkTarget } from '../../../platform/paths.ts';

const linuxFolders = [
  ...'/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /snap /nix/store /gnu/store'.split(
    ' ',
  ),
  ...'/var/lib/dpkg /var/lib/rpm /var/lib/ca-certificates /var/cache/fontconfig'.split(' '),
];
const macFolders = [
  ...'/usr /bin /sbin /opt /dev /System /Library /Applications /nix/store'.split(' '),
  ...'/private/etc /private/var/db /private/var/select'.split(' '),
];

export interface SystemFolders {
  folders: string[];
  /** Such as `/bin`, with its target. */
  links: [string, string][];
  /** What only root may read, if this is root. */
  closed: string[];
}

let known: SystemFolders | undefined;

export function systemFolders(): SystemFolders {
  if (known) return known;
  const existing = (process.platform === 'darwin' ? macFolders : linuxFolders).filter(existsSync);
  return (known = {
    folders: existing.filter((each) => linkTarget(each) === undefined),
    links: existing.flatMap((each): [string, string][] => {
      const target = linkTarget(each);
      return target === undefined ? [] : [[each, target]];
    }),
    closed: process.getuid?.() === 0 ? closedToOthers('/etc') : [],
  });
}

function closedToOthers(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const filePath = path.join(folder, entry.name);
    const stats = entry.isSymbolicLink()
      ? undefined
      : statSync(filePath, { throwIfNoEntry: false });
    if (stats && (stats.mode & 0o004) === 0) return stats.size > 0 ? filePath : [];
    return stats?.isDirectory() ? closedToOthers(filePath) : [];
  });
}
