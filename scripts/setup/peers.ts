import { join } from 'node:path';
import { inCache } from '../locations.ts';
import { runProgram } from '../run-program.ts';
import { ensureCachedFolder } from './cached-folder.ts';

interface Peer {
  name: string;
  version: string;
}

/** The servers that the benchmark compares with. They are never dependencies of the project. */
export const PEERS: Record<'fs' | 'dc', Peer> = {
  fs: { name: '@modelcontextprotocol/server-filesystem', version: '2026.8.31' },
  dc: { name: '@wonderwhy-er/desktop-commander', version: '0.3.5' },
};

export async function ensurePeers(): Promise<void> {
  for (const peer of Object.values(PEERS)) {
    await ensureCachedFolder(folderOf(peer), async (staging) => {
      const exact = `${peer.name}@${peer.version}`;
      console.log(`Installing ${exact} for the benchmark`);
      const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
      await runProgram('npm', ['install', '--prefix', staging, ...flags, exact]);
    });
  }
}

export function peerEntry(peer: Peer): string {
  return join(folderOf(peer), 'node_modules', peer.name, 'dist/index.js');
}

function folderOf({ name, version }: Peer): string {
  return inCache(`peers/${name}@${version}`);
}
