import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { untilAborted } from '../../main/platform/async.ts';

test('work that fails after its waiter was aborted is no unhandled rejection', async () => {
  const unhandled = [];
  const note = (error) => unhandled.push(error);
  process.on('unhandledRejection', note);
  onTestFinished(() => void process.off('unhandledRejection', note));
  const waiting = async () =>
    untilAborted(Promise.reject(new Error('late')), AbortSignal.abort(new Error('aborted')));
  await expect(waiting()).rejects.toThrow('aborted');
  await nextTurn();
  expect(unhandled).toEqual([]);
});
