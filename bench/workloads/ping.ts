import assert from 'node:assert/strict';
import { quantile } from 'simple-statistics';
import { batchTrial } from '../contenders/batch-trial.ts';
import { overHosts, prepareDeckhand } from '../contenders/deckhand.ts';
import { asBatch, editableFiles } from '../data/editable-files.ts';
import { smallFiles, sourceText } from '../data/source-text.ts';
import { largeTree } from '../data/tree.ts';
import { pingDuring } from '../ping-during.ts';
import type { Session } from '../session.ts';
import type { Bench, Row } from '../workload.ts';

interface Load {
  root: string;
  batch(): Record<string, unknown>;
  rows: number;
  verify?(): void;
}

const LOAD_MS = 2500;

// The heaviest call of each kind: the most output, the most steps and the most bytes.
const LOADS: Record<string, (bench: Bench) => Load> = {
  'a search that hits every line of 30,000 files': (bench) => ({
    root: largeTree(bench).root,
    batch: () => ({ steps: [{ op: 'grep', pattern: 'const', limit: 1000 }] }),
    rows: 1000,
  }),
  'an edit of 512 files': (bench) => editLoad(bench, smallFiles(512)),
  'an edit of a 15 MiB file': (bench) =>
    editLoad(bench, [['large.ts', sourceText('large', 15 * 2 ** 20)]]),
};

export async function ping(bench: Bench): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [label, makeLoad] of Object.entries(LOADS)) {
    const load = makeLoad(bench);
    const values = await overHosts(async (host) => {
      const deckhand = await prepareDeckhand(bench, host, load.root);
      const delays = await delaysUnder(load, await deckhand.connect(), await deckhand.connect());
      await deckhand.stop();
      return quantile(delays, 0.99);
    });
    rows.push({ title: `\`ping\` p99 during ${label}`, unit: 'ms', values, target: { limit: 50 } });
  }
  return rows;
}

function editLoad(bench: Bench, contents: Array<[string, string]>): Load {
  const files = editableFiles(bench, contents);
  return {
    root: files.root,
    batch: () => asBatch(files.nextEdit()),
    rows: contents.length,
    verify: () => files.verify(),
  };
}

async function delaysUnder(load: Load, pinger: Session, worker: Session): Promise<number[]> {
  const { delays } = await pingDuring(pinger, async () => {
    for (const end = performance.now() + LOAD_MS; performance.now() < end;) {
      await batchTrial(worker, load.batch(), (receipt) =>
        assert.equal(receipt.details_total, load.rows),
      )();
    }
  });
  // Only now, because reading the files back would delay this process's own pings.
  load.verify?.();
  return delays;
}
