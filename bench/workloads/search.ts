import assert from 'node:assert/strict';
import { batchTrial, type Receipt } from '../contenders/batch-trial.ts';
import { connectDeckhand, overHosts } from '../contenders/deckhand.ts';
import { commanderSearch, desktopCommander } from '../contenders/desktop-commander.ts';
import { ripgrep } from '../contenders/floor.ts';
import { assertMentions, largeTree, TERMS, type Tree } from '../data/tree.ts';
import { race, timed } from '../race.ts';
import { connect } from '../session.ts';
import { tokensOf } from '../tokens.ts';
import type { Bench, Row } from '../workload.ts';

const PREVIEWED_PER_TERM = 5;

export async function search(bench: Bench): Promise<Row[]> {
  const { root, hits } = largeTree(bench);
  const places = hits.map(({ path, line }) => `${path}:${line}`);
  const check = (reply: string): void => assertMentions(reply, /package-\S+\.ts:\d+/g, places);
  const dc = await connect(bench, desktopCommander(bench, root));
  const dcArgs = { path: root, pattern: TERMS.join('|'), searchType: 'content', contextLines: 0 };
  // The limit is above the number of hits, so Deckhand finds and keeps them all, as the others do.
  const batch = {
    steps: [{ op: 'grep_many', patterns: TERMS, limit: 200, include_ignored: true }],
  };
  const trials = {
    floor: timed(
      await ripgrep(bench, root, ['-niF', ...TERMS.flatMap((term) => ['-e', term])]),
      check,
    ),
    dc: timed(() => commanderSearch(dc, dcArgs), check),
    ...(await overHosts(async (host) =>
      batchTrial(await connectDeckhand(bench, host, root), batch, (receipt) =>
        checkReceipt(receipt, hits),
      ),
    )),
  };
  const { ms, replies } = await race(trials, { warmUp: 2, rounds: 11 });
  const title = '5 terms in 30,000 files, without the index (the floor is ripgrep)';
  return [
    { title, unit: 'ms', values: ms, target: { limit: 1.15, of: 'floor' } },
    {
      title: `Its replies (DC lists all ${hits.length} hits, Deckhand ${PREVIEWED_PER_TERM} a term)`,
      unit: 'tokens',
      values: tokensOf({ ...replies, floor: undefined }),
      target: { limit: 1000 },
    },
  ];
}

function checkReceipt({ details_total, preview }: Receipt, hits: Tree['hits']): void {
  const firstHits = (term: string) =>
    hits
      .filter((hit) => hit.term === term)
      .slice(0, PREVIEWED_PER_TERM)
      .map(({ path, line }) => [path, line]);
  assert.equal(details_total, hits.length);
  assert.deepEqual(preview, Object.fromEntries(TERMS.map((term) => [term, firstHits(term)])));
}
