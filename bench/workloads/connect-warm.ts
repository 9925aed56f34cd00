import { connectTrial } from '../connect-trial.ts';
import { overHosts, prepareDeckhand } from '../contenders/deckhand.ts';
import { desktopCommander } from '../contenders/desktop-commander.ts';
import { filesystemServer } from '../contenders/filesystem-server.ts';
import { bareServer } from '../contenders/floor.ts';
import { makeFolder } from '../data/folders.ts';
import { race } from '../race.ts';
import type { Bench, Row } from '../workload.ts';

const BRIDGES = [
  { runtime: 'node', label: 'Node', limit: 0.25 },
  { runtime: 'bundled', label: 'the bundled binary', limit: 0.5 },
] as const;

export async function connectWarm(bench: Bench): Promise<Row[]> {
  const root = makeFolder(bench);
  const hosts = await overHosts((host) => prepareDeckhand(bench, host, root));
  await overHosts((host) => hosts[host].connect());

  const rows: Row[] = [];
  for (const { runtime, label, limit } of BRIDGES) {
    const trials = {
      floor: connectTrial(bench, bareServer(bench, runtime), 'read'),
      fs: connectTrial(bench, filesystemServer(bench, root), 'read_text_file'),
      dc: connectTrial(bench, desktopCommander(bench, root), 'read_file'),
      ...(await overHosts((host) => connectTrial(bench, hosts[host].bridge(runtime), 'ops_batch'))),
    };
    const { ms } = await race(trials, { warmUp: 2, rounds: 11 });
    const title = `Spawn to \`tools/list\`, host running, on ${label}`;
    rows.push({ title, unit: 'ms', values: ms, target: { limit, of: 'fs' } });
  }
  return rows;
}
