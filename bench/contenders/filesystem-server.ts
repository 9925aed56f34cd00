import { peerEntry, PEERS } from '../../scripts/setup/peers.ts';
import { throwawayEnv } from '../data/folders.ts';
import type { Launch } from '../session.ts';
import type { Bench } from '../workload.ts';

export function filesystemServer(bench: Bench, root: string): Launch {
  const args = [peerEntry(PEERS.fs), root];
  return { command: process.execPath, args, cwd: root, env: throwawayEnv(bench) };
}
