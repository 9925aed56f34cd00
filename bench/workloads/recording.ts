import assert from 'node:assert/strict';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { median, quantile } from 'simple-statistics';
import { overHosts, prepareDeckhand, type Deckhand } from '../contenders/deckhand.ts';
import { secondRepository } from '../contenders/second-repository.ts';
import { makeFolder } from '../data/folders.ts';
import { sourceText } from '../data/source-text.ts';
import { largeTree, packagesTree } from '../data/tree.ts';
import { pingDuring } from '../ping-during.ts';
import { idleCpuOf, memoryOf } from '../processes.ts';
import { race, timed, type Trial } from '../race.ts';
import type { Session } from '../session.ts';
import { HOSTS, type Bench, type ByContender, type Host, type Row } from '../workload.ts';

const CHANGE = 'mkdir -p edited; for name in {1..50}; do echo $RANDOM$RANDOM > edited/$name; done';

export async function recording(bench: Bench): Promise<Row[]> {
  const rows: Row[] = [];
  for (const files of [30_000, 300_000]) {
    const { root } = largeTree(bench, files);
    const second = await secondRepository(bench, root);
    await second.checkpoint();
    const size = `${files.toLocaleString('en')} files`;
    const [unchanged, changed, memory, cpu]: Array<ByContender<number>> = [{}, {}, {}, {}];
    assert.ok(unchanged && changed && memory && cpu);
    // One host at a time, because the other would record its changes as outside ones.
    for (const host of HOSTS) {
      await using cleanUp = new AsyncDisposableStack();
      const on = await start({ ...bench, cleanUp }, host, root, 'on');
      const off = await start({ ...bench, cleanUp }, host, makeFolder(bench), 'off');
      const pids = [await on.deckhand.hostPid(), await off.deckhand.hostPid()] as const;
      cpu[host] = await idleCpuOf(pids[0], 12_000);
      memory[host] = memoryOf([pids[0]]) - memoryOf([pids[1]]);
      for (const [values, command, expected, rounds] of [
        [unchanged, 'true', /^(?!.*changed)/, 200],
        [changed, CHANGE, /"changed_total":50/, 21],
      ] as const) {
        const run = ({ session }: typeof on, pattern: RegExp): Trial =>
          timed(
            () => session.call('shell_run', { command }),
            (reply) => assert.match(reply, pattern),
          );
        const { ms } = await race(
          { on: run(on, expected), off: run(off, /"exit_code":0/) },
          { warmUp: 10, rounds },
        );
        values[host] = ms.on - ms.off;
      }
    }
    for (const [values, command] of [
      [unchanged, 'true'],
      [changed, CHANGE],
    ] as const) {
      const checkpoint = timed(second.checkpoint, (id) => assert.match(id, /^[\da-f]{40}$/));
      const trial: Trial = () => execa('bash', ['-c', command], { cwd: root }).then(checkpoint);
      values.floor = (await race({ trial }, { warmUp: 2, rounds: 7 })).ms.trial;
    }
    rmSync(join(root, 'edited'), { recursive: true });
    const title = `What recording adds to a command in ${size} (the floor is a second repository)`;
    rows.push(
      { title, unit: 'ms', values: unchanged, target: { limit: 0.05, of: 'floor' } },
      {
        title: 'The same, changing 50',
        unit: 'ms',
        values: changed,
        target: { limit: 0.25, of: 'floor' },
      },
      {
        title: `The live tree of ${size}, PSS`,
        unit: 'MiB',
        values: memory,
        target: { limit: 100 },
      },
      { title: 'Its CPU when idle', unit: '%', values: cpu, target: { limit: 0.2 } },
    );
  }
  return rows;
}

export async function firstCapture(bench: Bench): Promise<Row[]> {
  const root = packagesTree(bench);
  const disk: ByContender<number> = {};
  const pings: Record<Host, number[]> = { headless: [], desktop: [] };
  const floor: Trial = async () => {
    const second = await secondRepository(bench, root);
    const result = await timed(second.checkpoint, (id) => assert.ok(id))();
    disk.floor = await mebibytesIn(second.folder);
    return result;
  };
  const capture =
    (host: Host): Trial =>
    async () => {
      await using cleanUp = new AsyncDisposableStack();
      const { deckhand, session } = await start({ ...bench, cleanUp }, host, root, 'off');
      const pinger = await deckhand.connect();
      const before = await mebibytesIn(deckhand.env.DECKHAND_HOME);
      const {
        result: reply,
        ms,
        delays,
      } = await pingDuring(pinger, async () => {
        await deckhand.control('setRecording', { folder: root, isOn: true });
        return session.call('shell_run', { command: 'true' });
      });
      assert.doesNotMatch(reply, /not_saved/);
      pings[host].push(quantile(delays, 0.99));
      await deckhand.stop();
      disk[host] = (await mebibytesIn(deckhand.env.DECKHAND_HOME)) - before;
      return { ms, reply };
    };
  const { ms } = await race({ floor, ...(await overHosts(capture)) }, { warmUp: 0, rounds: 3 });
  const files = readdirSync(root, { recursive: true }).length.toLocaleString('en');
  const title = `First capture of ${files} paths and ${Math.round(await mebibytesIn(root))} MiB from npm (the floor is a second repository)`;
  return [
    { title, unit: 'ms', values: ms, target: { limit: 0.5, of: 'floor' } },
    { title: 'Its size on disk', unit: 'MiB', values: disk, target: { limit: 0.5, of: 'floor' } },
    {
      title: '`ping` p99 meanwhile',
      unit: 'ms',
      values: await overHosts((host) => median(pings[host])),
      target: { limit: 50 },
    },
  ];
}

export async function rewind(bench: Bench): Promise<Row[]> {
  const files = Array.from({ length: 10_000 }, (_, index): [string, string] => [
    `src/${index % 300}/${index}.ts`,
    sourceText(String(index), 2048),
  ]);
  const check = (root: string) => (): void =>
    assert.equal(readdirSync(join(root, 'src'), { recursive: true }).length, 10_300);
  const own = makeFolder(bench, files);
  const second = await secondRepository(bench, own);
  await second.checkpoint();
  const floor: Trial = async () => {
    await execa('bash', ['-c', 'rm -r src; sync'], { cwd: own });
    return timed(() => second.git('checkout', '-q', '--', '.'), check(own))();
  };
  const hosts = await overHosts(async (host): Promise<Trial> => {
    const root = makeFolder(bench, files);
    const { deckhand, session } = await start(bench, host, root, 'on');
    return async () => {
      const reply = await session.call('shell_run', { command: 'rm -r src; sync' });
      const { details_ref: ref } = JSON.parse(reply) as { details_ref: string };
      const undo = async (): Promise<string> =>
        String((await deckhand.control('undo', { ref, scope: 'since' })).isUndone);
      return timed(undo, check(root))();
    };
  });
  const { ms } = await race({ floor, ...hosts }, { warmUp: 1, rounds: 5 });
  const title = 'Rewind 10,000 deleted files (the floor is `git checkout`, which syncs nothing)';
  return [{ title, unit: 'ms', values: ms, target: { limit: 2, of: 'floor' } }];
}

async function start(
  bench: Bench,
  host: Host,
  root: string,
  state: 'on' | 'off',
): Promise<{ deckhand: Deckhand; session: Session }> {
  const deckhand = await prepareDeckhand(bench, host, root);
  await deckhand.cli(['roots', 'record', root, state]);
  return { deckhand, session: await deckhand.connect() };
}

async function mebibytesIn(folder: string): Promise<number> {
  return Number.parseInt((await execa('du', ['-sk', folder])).stdout) / 1024;
}
