import assert from 'node:assert/strict';
import { execa } from 'execa';
import { overHosts, prepareDeckhand } from '../contenders/deckhand.ts';
import { makeFolder } from '../data/folders.ts';
import { race, timed } from '../race.ts';
import type { Bench, Host, Row } from '../workload.ts';

/** The sandbox looks at every folder for protected paths, so its cost grows with their number. */
const FOLDER_COUNTS = [10, 1000];
const COMMAND = 'test -r .env && : < .env && echo open || echo closed';

export async function sandbox(bench: Bench): Promise<Row[]> {
  const rows: Row[] = [];
  for (const folders of FOLDER_COUNTS) {
    const values = await overHosts((host) => addedMs(bench, host, folders));
    const title = `What the sandbox adds to a command, in a repository of ${folders} folders`;
    rows.push({ title, unit: 'ms', values, target: { limit: 25 } });
  }
  return rows;
}

async function addedMs(bench: Bench, host: Host, folders: number): Promise<number> {
  const files = Array.from({ length: folders }, (_, index): [string, string] => [
    `src/part-${index}/index.ts`,
    '',
  ]);
  const root = makeFolder(bench, [...files, ['.env', 'A=1']]);
  await execa('git', ['init', '-q'], { cwd: root });
  const trialAt = async (level: string, answer: RegExp) => {
    const deckhand = await prepareDeckhand(bench, host, root);
    await deckhand.cli(['roots', 'add', root, '--access', level]);
    const session = await deckhand.connect();
    return timed(
      () => session.call('shell_run', { command: COMMAND }),
      (reply) => assert.match(reply, answer),
    );
  };
  const { ms } = await race(
    { floor: await trialAt('full', /"open/), [host]: await trialAt('sandboxed', /"closed/) },
    { warmUp: 100, rounds: 101 },
  );
  const { floor, [host]: confined } = ms;
  assert.ok(floor !== undefined && confined !== undefined);
  return confined - floor;
}
