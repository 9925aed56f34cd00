import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { overHosts, prepareDeckhand } from '../contenders/deckhand.ts';
import { desktopCommander } from '../contenders/desktop-commander.ts';
import { hostFloors } from '../contenders/host-floor.ts';
import { makeFolder } from '../data/folders.ts';
import { sourceText } from '../data/source-text.ts';
import { memoryOf } from '../processes.ts';
import { race, timed, type Trial } from '../race.ts';
import { connect } from '../session.ts';
import { tokensOf } from '../tokens.ts';
import type { Bench, Row } from '../workload.ts';

const SAMPLE_EVERY_MS = 5;
const FLOOD = 'cat flood.txt';

const cutOutput = z.object({ stdout: z.object({ full_output_path: z.string() }) });

export async function commands(bench: Bench): Promise<Row[]> {
  const root = makeFolder(bench, [['flood.txt', sourceText('flood', 50e6)]]);
  const floodBytes = statSync(join(root, 'flood.txt')).size;
  const floors = await hostFloors(bench);
  const dc = await connect(bench, desktopCommander(bench, root));
  const deckhands = await overHosts((host) => prepareDeckhand(bench, host, root));
  const hosts = await overHosts((host) => deckhands[host].connect());
  const onDc = (command: string) => () =>
    dc.call('start_process', { command, shell: 'bash', timeout_ms: 60_000 });
  const onHosts = (command: string, check: (reply: string) => void) =>
    overHosts((host) => timed(() => hosts[host].call('shell_run', { command }), check));

  const saysHi = (reply: string): void => assert.match(reply, /^hi$|"hi\\n"/m);
  const bareEcho = { program: 'bash', args: ['-c', 'echo hi'], cwd: root };
  const echo = await race(
    {
      ...floors((floor) => timed(() => floor.call('run', bareEcho), saysHi)),
      dc: timed(onDc('echo hi'), saysHi),
      ...(await onHosts('echo hi', saysHi)),
    },
    { warmUp: 20, rounds: 101 },
  );

  const floods = await onHosts(FLOOD, (reply) => {
    const file = cutOutput.parse(JSON.parse(reply)).stdout.full_output_path;
    assert.equal(statSync(file).size, floodBytes);
  });
  // Before the timed rounds, so that the first flood's growth is the one that counts.
  const growth = await overHosts(async (host) =>
    growthDuring(floods[host], await deckhands[host].hostPid()),
  );
  const flood = await race(
    { dc: timed(onDc(FLOOD), (reply) => assert.match(reply, /const/)), ...floods },
    { warmUp: 1, rounds: 5 },
  );

  const { dc: peer, headless, desktop, ...floorTimes } = echo.ms;
  const title = '50 MB of output';
  return [
    {
      title: '`echo hi`',
      unit: 'ms',
      values: { dc: peer, headless, desktop },
      target: { limit: 1, of: 'dc' },
    },
    {
      title: 'The same (floor: a bare spawn in the host, behind a bare bridge)',
      unit: 'ms',
      values: { ...floorTimes, headless, desktop },
      target: { limit: 1.3, of: 'floor' },
    },
    { title, unit: 'ms', values: flood.ms, target: { limit: 0.5, of: 'dc' } },
    { title, unit: 'tokens', values: tokensOf(flood.replies), target: { limit: 7000 } },
    { title: `${title}, the host's growth`, unit: 'MiB', values: growth, target: { limit: 30 } },
  ];
}

async function growthDuring(trial: Trial, pid: number): Promise<number> {
  const before = memoryOf([pid]);
  let peak = before;
  const sample = (): number => (peak = Math.max(peak, memoryOf([pid])));
  const timer = setInterval(sample, SAMPLE_EVERY_MS);
  await trial().finally(() => clearInterval(timer));
  return sample() - before;
}
