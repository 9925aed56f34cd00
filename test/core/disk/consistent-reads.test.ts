import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { ConsistentReads } from '../../../main/core/disk/consistent-reads.ts';

test('a search gets an undisturbed try, however busy the writers are', async () => {
  const reads = new ConsistentReads();
  const state = { writes: 0, isDone: false };
  const writing = (async () => {
    while (!state.isDone) {
      await reads.write(['/p/a', '/p/b'], () => nextTurn().then(() => (state.writes += 1)));
      await nextTurn();
    }
  })();
  async function countWritesMeanwhile() {
    const before = state.writes;
    for (let turn = 0; turn < 10; turn += 1) await nextTurn();
    return state.writes - before;
  }
  const outcome = await reads.read(
    ['/p'],
    countWritesMeanwhile,
    () => false,
    new AbortController().signal,
  );
  state.isDone = true;
  await writing;
  expect(outcome).toEqual({ result: 0, isDisturbed: false });
});
