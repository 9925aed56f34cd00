import { accessSync, constants, existsSync, type Stats } from 'node:fs';
import path from 'node:path';
import { errorCode, Failure } from '../../../platform/errors.ts';
import { isFolder, isInside, linkTarget, realPathOf } from '../../../platform/paths.ts';
import { clipEnd } from '../../../platform/strings.ts';
import { statOf } from '../../disk/stat.ts';
import type { GuardedRoot } from '../held/guarded-root.ts';
import { boundSocketPaths } from '../network/socket-tables.ts';
import type { SandboxBounds } from './bounds.ts';
import { pnpmStore } from './home-settings.ts';
import type { PrivateFolder } from './private-folder.ts';
import { outermostFirst, View, type Rule } from './rule.ts';
import { systemFolders } from './system-folders.ts';

const shownPathChars = 500;
/** PATH_MAX, less the longest name. */
const maxFolderBytes = 4096 - 256;

export interface ViewContext {
  bounds: SandboxBounds;
  home: string;
  tools: string[];
  /** Every folder with a grant, whoever it is for. */
  allRoots: string[];
  stateFolder: string;
  privateFolder: PrivateFolder;
}

/** The system, the tools and the roots, with the project's own home and temp folder. */
export function planView({
  bounds,
  home,
  tools,
  allRoots,
  stateFolder,
  privateFolder,
}: ViewContext): View {
  const { writable, readOnly, hidden = [], repository } = bounds;
  const roots = [...writable, ...readOnly];
  const isInReach = (filePath: string): boolean => roots.some((root) => isInside(root, filePath));
  const { folders, closed } = systemFolders();
  const as =
    (mode: Rule['mode']) =>
    (filePath: string): Rule => ({ filePath, mode });
  const shownTools = tools.filter((each) => !isInReach(each) && !isInside(stateFolder, each));
  const store = pnpmStore(home);
  const replaced: [string, string][] = [
    [home, privateFolder.home],
    ['/tmp', privateFolder.temp],
    ['/var/tmp', privateFolder.temp],
    ...(shownTools.includes(path.dirname(store)) && isFolder(store)
      ? [[store, path.join(privateFolder.home, 'pnpm-store')] as [string, string]]
      : []),
  ];
  // Seatbelt cannot put one folder in the place of another, so there the variables lead to them.
  const own: Rule[] =
    process.platform === 'darwin'
      ? [
          ...[privateFolder.home, privateFolder.temp].map(as('write')),
          as('read')(privateFolder.mounts),
        ]
      : replaced.flatMap(([filePath, replacement]) =>
          isInReach(filePath) || filePath === '/' ? [] : { filePath, mode: 'hide', replacement },
        );
  return new View([
    ...[...folders, ...shownTools, ...readOnly.filter(isRealFolder)].map(as('read')),
    ...[...writable.filter(isRealFolder), ...(repository ? [repository] : [])].map(as('write')),
    ...own,
    ...[
      stateFolder,
      ...closed,
      ...hidden,
      ...allRoots.filter((root) => !isInReach(root) && root !== '/' && !folders.includes(root)),
    ]
      .filter(existsSync)
      .map(as('hide')),
  ]);
}

/** The single paths in a view that are hidden or read-only, as the disk is now. */
export function planOvermounts(view: View, roots: GuardedRoot[], locks: Iterable<string>): Rule[] {
  const hidden = [
    ...roots.flatMap(({ secrets }) => [...secrets.hidden].flatMap(secretTarget)),
    ...roots.flatMap(({ tree }) => [...tree.unreadable].filter(isClosed)),
    ...(process.platform === 'linux' ? foreignSockets(roots) : []),
  ];
  const overmounts = new View([
    { filePath: '/', mode: 'write' },
    ...[...locks]
      .filter((each) => view.modeAt(each) === 'write')
      .map((filePath): Rule => ({ filePath, mode: 'read' })),
    ...hidden
      .filter((each) => view.modeAt(each) !== 'hide')
      .map((filePath): Rule => ({
        filePath,
        mode: 'hide',
        isBlanked: canBeBlanked(filePath, roots),
      })),
  ]).rules.slice(1);
  const hiddenFolders = overmounts.filter(
    ({ mode, filePath }) =>
      mode === 'hide' && roots.some(({ tree }) => tree.unreadable.has(filePath)),
  );
  return outermostFirst(
    overmounts.filter(
      (rule) =>
        !hiddenFolders.some((each) => each !== rule && isInside(each.filePath, rule.filePath)),
    ),
  );
}

/** A root that has become a symlink leads to a folder that nobody approved. */
export function isRealFolder(root: string): boolean {
  return isFolder(root) && realPathOf(root) === root;
}

/** Vite, Flask and others stop at a `.env` that they cannot open. Git must never add a blank one. */
function canBeBlanked(filePath: string, roots: GuardedRoot[]): boolean {
  const name = path.basename(filePath);
  return (
    isEnvFile(name) &&
    roots.some(({ tree }) => {
      const folder = tree.folderAt(path.dirname(filePath));
      return folder && (!folder.rules.workTree || folder.ignores(name));
    })
  );
}

export function isEnvFile(filePath: string): boolean {
  return /^\.env(\.|$)/.test(path.basename(filePath));
}

/** `.env` is also a usual name for a link to a Python environment. */
function secretTarget(filePath: string): string[] {
  if (linkTarget(filePath) === undefined) return [filePath];
  return existsSync(filePath) && !isFolder(filePath) ? [realPathOf(filePath)] : [];
}

/** A folder that cannot be searched for secrets is hidden whole, or a command could open it and look. */
function isClosed(folder: string): boolean {
  if (
    Buffer.byteLength(folder) > maxFolderBytes &&
    isFolder(folder.slice(0, maxFolderBytes).replace(/\/[^/]*$/, ''))
  ) {
    const text = `A path is too long for the sandbox to protect, so it runs nothing here. Remove or shorten it: ${clipEnd(folder, shownPathChars)}`;
    throw new Failure('too_large', text);
  }
  try {
    accessSync(folder, constants.R_OK | constants.X_OK);
    return false;
  } catch (error) {
    return errorCode(error) === 'EACCES' && isFolder(folder);
  }
}

/** Those that a program outside listens on. A sandbox's own are in another network namespace. */
function foreignSockets(roots: GuardedRoot[]): string[] {
  const bound = boundSocketPaths();
  const names = new Set(bound.map((each) => path.basename(each)));
  const socketAt = (filePath: string): Stats | undefined => {
    try {
      const stats = statOf(filePath);
      return stats?.isSocket() ? stats : undefined;
    } catch {
      return undefined;
    }
  };
  const inRoots = roots.flatMap(({ tree }) =>
    [...tree.sockets].filter((each) => {
      const stats = socketAt(each);
      if (!stats) tree.sockets.delete(each);
      return stats && (names.has(path.basename(each)) || stats.uid !== process.getuid?.());
    }),
  );
  return [
    ...inRoots,
    ...[...new Set(bound)]
      .filter((each) => path.isAbsolute(each) && !each.startsWith('/run/') && socketAt(each))
      .map((each) => realPathOf(each)),
  ];
}
