import assert from 'node:assert/strict';
import { join } from 'node:path';
import { ALL_ROWS, batchTrial, previewed } from '../contenders/batch-trial.ts';
import { connectDeckhand, overHosts } from '../contenders/deckhand.ts';
import { desktopCommander } from '../contenders/desktop-commander.ts';
import { filesystemServer } from '../contenders/filesystem-server.ts';
import { hostFloors } from '../contenders/host-floor.ts';
import { makeFolder } from '../data/folders.ts';
import { smallFiles } from '../data/source-text.ts';
import { race, timed, type Trial } from '../race.ts';
import { connect, type Session } from '../session.ts';
import type { Bench, Row } from '../workload.ts';

const SIZES = [
  {
    title: 'Read one 1 KB file (floor: a bare read in the host, behind a bare bridge)',
    count: 1,
    warmUp: 200,
    rounds: 500,
  },
  {
    title: 'Read 100 such files in one call (the floor also proves each path and hashes)',
    count: 100,
    warmUp: 15,
    rounds: 101,
  },
];

export async function read(bench: Bench): Promise<Row[]> {
  const allFiles = smallFiles(100);
  const root = makeFolder(bench, allFiles);
  const floors = await hostFloors(bench, 'server');
  const fs = await connect(bench, filesystemServer(bench, root));
  const dc = await connect(bench, desktopCommander(bench, root));
  const hosts = await overHosts((host) => connectDeckhand(bench, host, root));

  const rows: Row[] = [];
  for (const { title, count, ...rounds } of SIZES) {
    const files = allFiles.slice(0, count);
    const texts = files.map(([, text]) => text);
    const paths = files.map(([name]) => join(root, name));
    const steps = files.map(([path]) => ({ op: 'read_text', path }));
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
        batchTrial(hosts[host], { steps, ...ALL_ROWS }, (receipt) =>
          assert.deepEqual(previewed(receipt, 'value'), texts),
        ),
      )),
    };
    const { ms } = await race(trials, rounds);
    rows.push({ title, unit: 'ms', values: ms, target: { limit: 0.5, of: 'fs' } });
  }
  return rows;
}

function textTrial(
  session: Session,
  tool: string,
  args: Record<string, unknown>,
  texts: string[],
): Trial {
  return timed(
    () => session.call(tool, args),
    (reply) =>
      assert.ok(
        texts.every((text) => reply.includes(text.trimEnd())),
        'Text is missing.',
      ),
  );
}

function provenTrial(floor: Session, paths: string[], texts: string[]): Trial {
  return timed(
    () => floor.call('provenRead', { paths }),
    (reply) => assert.deepEqual(previewed({ preview: JSON.parse(reply) }, 'value'), texts),
  );
}
