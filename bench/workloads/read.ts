import assert from 'node:assert/strict';
import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ALL_ROWS, previewed } from '../contenders/batch-trial.ts';
import { connectDeckhand, overHosts } from '../contenders/deckhand.ts';
import { desktopCommander } from '../contenders/desktop-commander.ts';
import { filesystemServer } from '../contenders/filesystem-server.ts';
import { hostFloors } from '../contenders/host-floor.ts';
import { makeFolder } from '../data/folders.ts';
import { smallFiles } from '../data/source-text.ts';
import { race, timed, type Trial } from '../race.ts';
import { connect, type Session } from '../session.ts';
import type { Bench, Host, Row } from '../workload.ts';

const SIZES = [
  {
    title: 'Read one 1 KB file (floor: a bare read in the host, behind a bare bridge)',
    count: 1,
    target: { limit: 0.65, of: 'fs', only: 'headless' } as const,
    warmUp: 200,
    rounds: 500,
  },
  {
    title: 'Read 100 such files in one call (the floor also proves each path and hashes)',
    count: 100,
    target: { limit: 0.4, of: 'fs' } as const,
    warmUp: 15,
    rounds: 101,
  },
];

export async function read(bench: Bench): Promise<Row[]> {
  const allFiles = smallFiles(100);
  const root = makeFolder(bench, allFiles);
  const floors = await hostFloors(bench);
  const fs = await connect(bench, filesystemServer(bench, root));
  const dc = await connect(bench, desktopCommander(bench, root));
  const hosts = await overHosts((host) => connectDeckhand(bench, host, root));

  const rows: Row[] = [];
  for (const { title, count, target, ...rounds } of SIZES) {
    const files = allFiles.slice(0, count);
    const texts = files.map(([, text]) => text);
    const paths = files.map(([name]) => join(root, name));
    const peerTrial = (session: Session, toolForOne: string): Trial =>
      count === 1
        ? textTrial(session, toolForOne, { path: paths[0] }, texts)
        : textTrial(session, 'read_multiple_files', { paths }, texts);
    const trials = {
      ...floors((floor) =>
        count === 1 ? textTrial(floor, 'read', { paths }, texts) : provenTrial(floor, paths, texts),
      ),
      fs: peerTrial(fs, 'read_text_file'),
      dc: peerTrial(dc, 'read_file'),
      ...(await overHosts((host) =>
        textTrial(hosts[host], 'read_files', { paths, ...ALL_ROWS }, texts),
      )),
    };
    const { ms } = await race(trials, rounds);
    rows.push({ title, unit: 'ms', values: ms, target });
  }
  return [...rows, await logEnd(root, hosts)];
}

async function logEnd(root: string, hosts: Record<Host, Session>): Promise<Row> {
  const block = 'GET /index.html 200 in 3.1 ms\n'.repeat(70_000);
  writeFileSync(join(root, 'small.log'), `${block}the end\n`);
  for (let count = 0; count < 1000; count += 1) appendFileSync(join(root, 'large.log'), block);
  appendFileSync(join(root, 'large.log'), 'the end\n');
  const trial = (host: Host, name: string): Trial =>
    textTrial(hosts[host], 'read_files', { paths: [`${name}:-50`] }, []);
  const checked =
    (host: Host, name: string): Trial =>
    async () => {
      const result = await trial(host, name)();
      assert.match(result.reply, /\tthe end\n$/);
      return result;
    };
  const trials = {
    floor: checked('headless', 'small.log'),
    ...(await overHosts((host) => checked(host, 'large.log'))),
  };
  const { ms } = await race(trials, { warmUp: 5, rounds: 31 });
  rmSync(join(root, 'large.log'));
  const title = 'The last 50 lines of a 2 GB log (the floor is those of a 2 MB log)';
  return { title, unit: 'ms', values: ms, target: { limit: 2, of: 'floor' } };
}

function textTrial(
  session: Session,
  tool: string,
  args: Record<string, unknown>,
  texts: string[],
): Trial {
  return timed(
    () => session.call(tool, args),
    async (reply) => {
      const plain = reply.replaceAll(/^\d+\t/gm, '');
      assert.ok(
        texts.every((text) => plain.includes(text.trimEnd())),
        'Text is missing.',
      );
      // Lets the host finish what it put off until after replying, outside a rival's turn.
      if (tool === 'read_files') await session.ping();
    },
  );
}

function provenTrial(floor: Session, paths: string[], texts: string[]): Trial {
  return timed(
    () => floor.call('provenRead', { paths }),
    (reply) => assert.deepEqual(previewed({ preview: JSON.parse(reply) }, 'value'), texts),
  );
}
