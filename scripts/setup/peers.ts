import { join } from 'node:path';
import { ensurePackage, packageFolder, type NpmPackage } from './npm-package.ts';

/** The servers that the benchmark compares with. They are never dependencies of the project. */
export const PEERS: Record<'fs' | 'dc' | 'hub', NpmPackage> = {
  fs: { name: '@modelcontextprotocol/server-filesystem', version: '2026.8.31' },
  dc: { name: '@wonderwhy-er/desktop-commander', version: '0.3.5' },
  hub: { name: 'mcp-hub', version: '4.2.1' },
};

export async function ensurePeers(): Promise<void> {
  for (const peer of Object.values(PEERS)) await ensurePackage(peer);
}

export function peerEntry(peer: NpmPackage): string {
  return join(packageFolder(peer), 'dist/index.js');
}
