import assert from 'node:assert/strict';
import { ALL_ROWS, batchTrial, previewed } from '../contenders/batch-trial.ts';
import { connectDeckhand, overHosts } from '../contenders/deckhand.ts';
import { commanderSearch, desktopCommander } from '../contenders/desktop-commander.ts';
import { filesystemServer } from '../contenders/filesystem-server.ts';
import { ripgrep } from '../contenders/floor.ts';
import { assertMentions, largeTree, RARE_NAME } from '../data/tree.ts';
import { race, timed } from '../race.ts';
import { connect } from '../session.ts';
import type { Bench, Row } from '../workload.ts';

export async function find(bench: Bench): Promise<Row[]> {
  const { root, rareFiles } = largeTree(bench);
  const check = (reply: string): void => assertMentions(reply, /package-\S+\.ts/g, rareFiles);
  const fs = await connect(bench, filesystemServer(bench, root));
  const dc = await connect(bench, desktopCommander(bench, root));
  const query = { path: root, pattern: RARE_NAME };
  const batch = { steps: [{ op: 'glob', pattern: RARE_NAME }], ...ALL_ROWS };
  const trials = {
    floor: timed(await ripgrep(bench, root, ['--files', '--glob', RARE_NAME]), check),
    fs: timed(() => fs.call('search_files', query), check),
    dc: timed(() => commanderSearch(dc, { ...query, searchType: 'files' }), check),
    ...(await overHosts(async (host) =>
      batchTrial(await connectDeckhand(bench, host, root), batch, (receipt) =>
        assert.deepEqual(previewed(receipt, 'path'), rareFiles),
      ),
    )),
  };
  const { ms } = await race(trials, { warmUp: 4, rounds: 15 });
  const title = 'Find by name, repeatedly, in 30,000 files (the floor is ripgrep)';
  return [{ title, unit: 'ms', values: ms, target: { limit: 0.3, of: 'floor' } }];
}
