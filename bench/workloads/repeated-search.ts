import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { waitFor } from '../../scripts/desktop/wait-for.ts';
import { overHosts, prepareDeckhand } from '../contenders/deckhand.ts';
import { ripgrep } from '../contenders/floor.ts';
import { largeTree, packagesTree } from '../data/tree.ts';
import { runsProgram } from '../processes.ts';
import { race, timed } from '../race.ts';
import type { Bench, Row } from '../workload.ts';

export async function repeatedSearch(bench: Bench): Promise<Row[]> {
  const cases = [
    ['30,000 files', largeTree(bench).root, 'WORKAROUND', 0.3],
    ['300,000 files', largeTree(bench, 300_000).root, 'WORKAROUND', 0.1],
    ["this project's packages from npm", packagesTree(bench), 'ERR_STREAM_PREMATURE_CLOSE', 0.3],
  ] as const;
  const rows: Row[] = [];
  for (const [name, root, term, limit] of cases) {
    await using cleanUp = new AsyncDisposableStack();
    const values = await measure({ ...bench, cleanUp }, root, term);
    const title = `A repeated search for a rare term in ${name} (the floor is ripgrep)`;
    rows.push({ title, unit: 'ms', values, target: { limit, of: 'floor' } });
  }
  return rows;
}

async function measure(bench: Bench, root: string, term: string): Promise<Row['values']> {
  const floor = await ripgrep(bench, root, ['-niF', '--hidden', '--max-columns=200', term]);
  const hits = (await floor()).trimEnd().split('\n').length;
  const check = (reply: string): void =>
    assert.match(reply, new RegExp(`"details_total":${hits}\\b`));
  const steps = [{ op: 'grep', pattern: term, limit: 200 }];
  const hosts = await overHosts(async (host) => {
    const deckhand = await prepareDeckhand(bench, host, root);
    const session = await deckhand.connect();
    const trial = timed(() => session.call('ops_batch', { steps }), check);
    const pid = await deckhand.hostPid();
    // The second slow search has the index built.
    for (let count = 0; count < 3; count += 1) await trial();
    await setTimeout(2000);
    await waitFor('the index', () => !runsProgram(pid, 'indexer.cjs'), 300_000);
    return trial;
  });
  const trials = { floor: timed(floor, (reply) => assert.ok(reply)), ...hosts };
  return (await race(trials, { warmUp: 2, rounds: 11 })).ms;
}
