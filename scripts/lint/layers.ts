import { isBuiltin } from 'node:module';
import { posix } from 'node:path';

export interface Import {
  /** The importing file, relative to the repository, with forward slashes. */
  file: string;
  specifier: string;
  typeOnly: boolean;
}

/**
 * Each folder's subfolders, from the top layer down. One may import only from those after it, and
 * those joined by `|` not from each other. `.` stands for the files directly in the folder.
 */
const LAYERS: Record<string, string> = {
  main: 'entries desktop|cli bridge|host servers core ipc mcp platform contract',
  'main/contract': 'control .',
  'main/core':
    'history mounts setup screenshots exec files recording timeline tree access store text disk',
  'main/core/exec': 'supervisor|gateway jobs commands . sandbox held|network process',
  'main/core/files': 'reading search batches',
  'main/core/mounts': '. credentials manifest',
  'main/core/setup': 'clients .',
  'main/core/store': '. migrations',
  'main/host': 'doctor . control wiring',
  'main/ipc': 'server .',
  'main/mcp': 'server|client .',
  'main/servers': 'ops|shell|project .',
};

/** Every client waits for the bridge to load, so these use Node's built-ins and each other alone. */
const BRIDGE_CODE = [
  'main/bridge',
  'main/ipc',
  'main/mcp/json-rpc.ts',
  'main/mcp/parse-messages.ts',
  'main/platform',
  'package.json',
];
const NOT_BRIDGE_CODE = ['main/ipc/server', 'main/platform/validate.ts'];

const PACKAGE_USERS: Record<string, string[]> = {
  electron: ['main/desktop', 'main/entries/app.ts', 'preload'],
  'electron-store': ['main/desktop'],
  '@modelcontextprotocol/sdk': ['main/mcp'],
  '@modelcontextprotocol/client': ['main/mcp/client'],
};

/** Says which rule an import breaks, if any. */
export function findViolation({ file, specifier, typeOnly }: Import): string | undefined {
  if (!isWithin(file, ['main', 'preload', 'renderer'])) return undefined;
  const unlisted = findUnlistedFolder(file);
  if (unlisted) return `Add ${unlisted} to the layers in scripts/lint/layers.ts.`;
  if (!specifier.startsWith('.')) return findPackageViolation(file, specifier, typeOnly);

  const target = posix.join(posix.dirname(file), specifier);
  if (isBridgeCode(file) && !isBridgeCode(target) && !typeOnly)
    return `The bridge loads ${file}, so that may import only types from ${target}.`;
  if (!isWithin(target, ['main'])) return undefined;
  if (isWithin(file, ['main'])) return findLayerViolation(file, target);
  return isWithin(target, ['main/contract']) ? undefined : 'The window imports only main/contract.';
}

function findLayerViolation(file: string, target: string): string | undefined {
  const [from, to] = [foldersOf(file), foldersOf(target)];
  const depth = from.findIndex((name, index) => name !== to[index]);
  if (depth === -1) return undefined;
  const parent = from.slice(0, depth).join('/');
  if (rankOf(parent, from[depth]) < rankOf(parent, to[depth])) return undefined;
  return `${posix.dirname(file)} may not import from ${posix.dirname(target)}.`;
}

function findUnlistedFolder(file: string): string | undefined {
  if (!isWithin(file, ['main'])) return undefined;
  const folders = foldersOf(file);
  const depth = folders.findIndex((name, index) => {
    const parent = folders.slice(0, index).join('/');
    return index > 0 && (name !== '.' || parent in LAYERS) && rankOf(parent, name) === -1;
  });
  return depth === -1 ? undefined : folders.slice(0, depth + 1).join('/');
}

function findPackageViolation(
  file: string,
  specifier: string,
  typeOnly: boolean,
): string | undefined {
  if (isWithin(file, ['main/contract']) && specifier !== 'zod')
    return 'The window loads main/contract, so that may import only zod.';
  if (isBridgeCode(file) && !isBuiltin(specifier) && !typeOnly)
    return `The bridge loads ${file}, so that may not import ${specifier}.`;
  const [, users] = Object.entries(PACKAGE_USERS).find(([key]) => isWithin(specifier, [key])) ?? [];
  if (users && !isWithin(file, users)) return `Only ${users.join(', ')} may import ${specifier}.`;
  return undefined;
}

function foldersOf(file: string): string[] {
  return [...posix.dirname(file).split('/'), '.'];
}

function rankOf(parent: string, name = '.'): number {
  return (LAYERS[parent] ?? '').split(' ').findIndex((layer) => layer.split('|').includes(name));
}

function isBridgeCode(file: string): boolean {
  return isWithin(file, BRIDGE_CODE) && !isWithin(file, NOT_BRIDGE_CODE);
}

function isWithin(path: string, parents: string[]): boolean {
  return parents.some((parent) => path === parent || path.startsWith(`${parent}/`));
}
