import { isBuiltin } from 'node:module';
import { posix } from 'node:path';

export interface Import {
  /** The importing file, relative to the repository, with forward slashes. */
  file: string;
  specifier: string;
  typeOnly: boolean;
}

interface Layer {
  /** Files and folders that it may import, besides its own. */
  imports: string[];
  /** Those from which it may import types alone. */
  types?: string[];
  /** The only packages that it may import, where `node:` stands for the built-ins. */
  packages?: string[];
}

const CORE_DOWN = ['main/core', 'main/base', 'main/contract', 'package.json'];
const HOST_DOWN = ['main/host', 'main/link', 'main/servers', ...CORE_DOWN];

const LAYERS: Record<string, Layer> = {
  'main/index.ts': { imports: ['main/desktop', ...HOST_DOWN] },
  'main/deckhand.ts': { imports: ['main/cli', 'main/bridge', ...HOST_DOWN] },
  'main/supervisor.ts': { imports: CORE_DOWN },
  'main/png-encoder.ts': { imports: [] },
  'main/desktop': { imports: HOST_DOWN },
  'main/cli': { imports: ['main/bridge', ...HOST_DOWN] },
  'main/host': { imports: HOST_DOWN },
  'main/servers': { imports: CORE_DOWN },
  'main/core': { imports: CORE_DOWN },
  'main/contract': { imports: [], packages: ['zod'] },
  // Every client waits for these three to load, so they stay free of libraries.
  'main/bridge': { imports: ['main/link', 'main/base'], packages: ['node:'] },
  'main/link': {
    imports: ['main/base', 'package.json'],
    types: ['main/contract'],
    packages: ['node:'],
  },
  'main/base': { imports: [], packages: ['node:'] },
  preload: { imports: ['main/contract'] },
  renderer: { imports: ['main/contract'] },
};

const PACKAGE_USERS: Record<string, string[]> = {
  electron: ['main/desktop', 'main/index.ts', 'preload'],
  'electron-store': ['main/desktop', 'main/index.ts'],
  '@modelcontextprotocol/sdk': ['main/host/mcp', 'main/core/mounts'],
};

/** Says which layer rule an import breaks, if any. */
export function findBreach({ file, specifier, typeOnly }: Import): string | undefined {
  const found = Object.entries(LAYERS).find(([name]) => isWithin(file, [name]));
  if (!found) return isWithin(file, ['main']) ? `${file} belongs to no layer.` : undefined;
  const [name, layer] = found;
  if (!specifier.startsWith('.')) return findPackageBreach(file, specifier, name, layer);

  const target = posix.join(posix.dirname(file), specifier);
  const [from, to] = [serverOf(file), serverOf(target)];
  if (from && to && from !== to) return `Servers never import one another: ${from} imports ${to}.`;
  if (isWithin(target, [name, ...layer.imports])) return undefined;
  if (!isWithin(target, layer.types ?? [])) return `${name} may not import ${target}.`;
  return typeOnly ? undefined : `${name} may import only types from ${target}.`;
}

function findPackageBreach(
  file: string,
  specifier: string,
  name: string,
  { packages }: Layer,
): string | undefined {
  const imported = isBuiltin(specifier) ? 'node:' : specifier;
  if (packages && !isWithin(imported, packages)) return `${name} may not import ${specifier}.`;
  const [, users] = Object.entries(PACKAGE_USERS).find(([key]) => isWithin(imported, [key])) ?? [];
  if (users && !isWithin(file, users)) return `Only ${users.join(', ')} may import ${specifier}.`;
  return undefined;
}

function serverOf(path: string): string | undefined {
  return /^main\/servers\/([^/]+)\//.exec(path)?.[1];
}

function isWithin(path: string, parents: string[]): boolean {
  return parents.some((parent) => path === parent || path.startsWith(`${parent}/`));
}
