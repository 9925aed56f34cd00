import { connectTrial } from '../connect-trial.ts';
import { overHosts, prepareDeckhand, type Deckhand } from '../contenders/deckhand.ts';
import { desktopCommander } from '../contenders/desktop-commander.ts';
import { filesystemServer } from '../contenders/filesystem-server.ts';
import { makeFolder } from '../data/folders.ts';
import { race, type Trial } from '../race.ts';
import type { Bench, Row } from '../workload.ts';

export async function connectCold(bench: Bench): Promise<Row[]> {
  const root = makeFolder(bench);
  const trials = {
    fs: connectTrial(bench, filesystemServer(bench, root), 'read_text_file'),
    dc: connectTrial(bench, desktopCommander(bench, root), 'read_file'),
    ...(await overHosts(async (host) =>
      coldTrial(bench, await prepareDeckhand(bench, host, root)),
    )),
  };
  const { ms } = await race(trials, { warmUp: 1, rounds: 7 });
  const title = 'Spawn to `tools/list`, host not running';
  return [{ title, unit: 'ms', values: ms, target: { limit: 2, of: 'dc' } }];
}

function coldTrial(bench: Bench, deckhand: Deckhand): Trial {
  const trial = connectTrial(bench, deckhand.bridge(), 'ops_batch');
  return async () => {
    const sample = await trial();
    // It counts only if the bridge started the kind of host that is being measured.
    await deckhand.hostPid();
    await deckhand.stop();
    return sample;
  };
}
