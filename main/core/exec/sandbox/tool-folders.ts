import { existsSync, readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { isFolder, isInside, pathAndParents, realPathOf } from '../../../platform/paths.ts';
import { isTooBroad } from '../../access/project.ts';
import type { Environment } from '../process/environment.ts';
import { isSecretName } from '../process/secret-variables.ts';
import { systemFolders } from './system-folders.ts';

const binName = /^(s?bin|shims|condabin)$/;
/** What installations keep their code in. Credentials, history and caches lie beside these. */
const installedName =
  /^(s?bin|shims|condabin|lib(64|exec)?|include|share|ssl|conf|jre|release|pyvenv\.cfg|conda-meta|envs|versions?|VERSION|installs?|plugins|toolchains|settings\.toml|tools|candidates|node_modules|pkg|go\.env|\w+env\.d|[\w-]+-linux-gnu)$/;
const publicName = /^(README|LICEN[CS]E|CHANGE|NOTICE|COPYING|(man|docs?|legal|jmods)$)/;
const settingsName = /^\.?(npm|conda|mamba|yarn|net|pypi)rc|^\.env/;
/** From the home folder: what tools on PATH run, and what `.venv` folders link to. */
const usualFolders = ['.local/lib', '.local/share/uv/python', '.rustup'];
const certificateVariable =
  /^(NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE|GIT_SSL_CAINFO|PIP_CERT)$/;
const maxCached = 200;

const cache = new Map<string, { changedAt: number; paths: string[] }>();

/** What to show read-only so that the user's tools run: each PATH folder's installation. */
export function findToolPaths(environment: Environment, home: string, program: string): string[] {
  const { PATH = '', JAVA_HOME, GOROOT, RUSTUP_HOME } = environment;
  const binFolders = [
    ...PATH.split(path.delimiter),
    ...[JAVA_HOME, GOROOT].map((each) => each && path.join(each, 'bin')),
  ];
  const certificates = Object.keys(environment).filter((name) => certificateVariable.test(name));
  const named = [
    ...usualFolders.map((each) => path.join(home, each)),
    RUSTUP_HOME,
    ...certificates.map((name) => environment[name]),
  ];
  return [
    ...binFolders.flatMap(existing).flatMap((folder) => pathsFor(folder, home)),
    ...existing(program).flatMap((file) =>
      isSystem(file) ? [] : [file, ...installationOf(path.dirname(file), home)],
    ),
    ...named.flatMap(existing).filter((each) => !isSystem(each) && !isTooBroad(each)),
  ];
}

/** PATH with real folders, since a symlink that leads to one may lie where the sandbox cannot see. */
export function realSearchPath(searchPath: string): string {
  return searchPath
    .split(path.delimiter)
    .map((folder) => (isSystem(folder) ? folder : (existing(folder)[0] ?? folder)))
    .join(path.delimiter);
}

function pathsFor(binFolder: string, home: string): string[] {
  if (isSystem(binFolder) && !binFolder.startsWith('/usr/local')) return [];
  const changedAt = statSync(binFolder).mtimeMs;
  const known = cache.get(binFolder);
  if (known?.changedAt === changedAt) return known.paths;
  if (isTooBroad(binFolder)) return [];
  const paths = new Set([binFolder, ...installationOf(binFolder, home)]);
  const folders = new Set([binFolder]);
  // As pipx and uv link each tool from its own environment, whose Python is a link again.
  for (const folder of folders) {
    for (const target of linkTargetsIn(folder)) {
      if (isSystem(target) || paths.values().some((each) => isInside(each, target))) continue;
      const installation = installationOf(path.dirname(target), home);
      for (const each of installation.length > 0 ? installation : [target]) paths.add(each);
      if (installation.length > 0) folders.add(path.dirname(target));
    }
  }
  if (cache.size >= maxCached) cache.clear();
  cache.set(binFolder, { changedAt, paths: [...paths] });
  return [...paths];
}

/** Empty unless the folder is the `bin` of something installed, as opposed to that of a project. */
function installationOf(binFolder: string, home: string): string[] {
  const parent = path.dirname(binFolder);
  if (binFolder.endsWith('/node_modules/.bin')) return [parent];
  if (
    !binName.test(path.basename(binFolder)) ||
    isTooBroad(parent) ||
    parent === path.join(home, '.local')
  )
    return [];
  const names = namesIn(parent);
  const isInDotFolder = parent.includes('/.');
  const isInProject = pathAndParents(parent).some(
    (each) => !isTooBroad(each) && existsSync(path.join(each, '.git')),
  );
  if (
    !isInDotFolder &&
    (isInProject || !names.some((name) => /^(lib|libexec|pyvenv\.cfg)$/.test(name)))
  )
    return [];
  // One mount is quicker than many. A version manager's checkout and a conda prefix are all code.
  const isAllCode =
    ['.git', 'libexec', 'shims'].every((name) => names.includes(name)) ||
    names.includes('conda-meta');
  const isPublic = (name: string): boolean =>
    installedName.test(name) ||
    publicName.test(name) ||
    (isAllCode && !isSecretName(name) && !settingsName.test(name));
  if (names.every(isPublic) && !existsSync(path.join(parent, 'etc/npmrc'))) return [parent];
  const isGo = names.includes('go.env');
  return names
    .filter((name) => installedName.test(name) || (isGo && name === 'src'))
    .flatMap((name) => existing(path.join(parent, name)));
}

function linkTargetsIn(folder: string): string[] {
  const links = namesIn(folder).map((name) => path.join(folder, name));
  return links.flatMap((link) =>
    existing(link).filter((target) => target !== link && !isFolder(target)),
  );
}

function isSystem(filePath: string): boolean {
  const { folders, links } = systemFolders();
  return [...folders, ...links.map(([link]) => link)].some((each) => isInside(each, filePath));
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Its real path, if it is absolute and exists. */
function existing(filePath: string | undefined): string[] {
  return filePath && path.isAbsolute(filePath) && existsSync(filePath)
    ? [realPathOf(filePath)]
    : [];
}
