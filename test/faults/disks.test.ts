import {
  chmodSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  statfsSync,
  watch,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { readText, snapshot } from '../support/files.ts';
import { canMount, mountSmallDisk } from '../support/small-disk.ts';
import { read, replace, undo, write } from '../support/steps.ts';
import { createWorld, writeFiles } from '../support/world.ts';
import { leaveHalfABatch } from './rig/half-batch.ts';
import { startHost } from './rig/probed-host.ts';
import { dice, range, report, sized, tally } from './rig/run.ts';
import { firstFiles, randomBatch, readTree } from './rig/tree-model.ts';

const needsRoot = 'mounting a tmpfs takes root on Linux';

/** Fills the disk but for `spareBytes`, and returns the way to empty it again. */
function fill(disk, spareBytes = 0) {
  const { bavail, bsize } = statfsSync(disk);
  const filler = path.join(disk, 'filler');
  try {
    writeFileSync(filler, Buffer.alloc(Math.max(0, bavail * bsize - spareBytes)));
  } catch (error) {
    // The host may have taken some of the room meanwhile.
    if (error.code !== 'ENOSPC') throw error;
  }
  return () => rmSync(filler);
}

async function worldOnSmallDisk(part) {
  const world = createWorld();
  const disk = path.join(world.folder, 'disk');
  mountSmallDisk(disk, part === 'root' ? '8m' : '96m');
  // Once the disk is unmounted, nothing leads to a host whose state is on it.
  onTestFinished(() => world.cli('stop'));
  if (part === 'root') world.project = world.makeProject('disk/project');
  else world.state = world.env.DECKHAND_HOME = path.join(disk, 'state');
  writeFiles(world.project, firstFiles);
  await world.approve(world.project);
  return { world, disk };
}

test.for(['root', 'state folder'])('a full disk under the %s', async (part, { skip }) => {
  skip(!canMount, needsRoot);
  const { world, disk } = await worldOnSmallDisk(part);
  const host = await startHost(world);
  const agent = await world.connect();
  const random = dice(part);
  const { counts, count } = tally();

  for (const round of range(sized(15, 100))) {
    const before = readTree(world.project);
    const { steps, after } = randomBatch(before, `round-${round}`, random);
    const send = () => agent.change(steps, { idempotency_key: `round-${round}` });
    const empty = fill(disk, 4096 * random.below(random.pick([1, 12, 60])));
    const receipt = await send();
    expect(receipt.code, receipt.error).toBeOneOf([undefined, 'disk_full']);
    expect(readTree(world.project)).toEqual(receipt.isError ? before : after);
    // A batch that has run must be known as such, with no room to note that it was asked for again.
    const again = receipt.isError ? receipt : await send();
    expect(again.status).toBe(receipt.status);
    expect((await agent.read([read('ledger-0')])).status).toBe('completed');
    count(receipt.status ?? 'refused before any change');

    empty();
    expect(await send()).toMatchObject({ status: 'completed', deduplicated: !receipt.isError });
    expect(readTree(world.project)).toEqual(after);
  }
  expect(counts.completed ?? 0).toBeLessThan(sized(15, 100));
  await host.memory();
  report(`Full disk under the ${part}`, counts);
});

test('on a full state disk, a host recovers, serves reads and stops', async ({ skip }) => {
  skip(!canMount, needsRoot);
  const { world, disk } = await worldOnSmallDisk('state folder');
  const { before, request } = await leaveHalfABatch(world);
  const empty = fill(disk);
  const agent = await world.connect();
  expect(snapshot(world.project)).toEqual(before);
  expect((await agent.read([read('f100')])).preview[0].value).toBe('old');
  empty();
  expect((await agent.call('ops_batch', request)).status).toBe('completed');

  fill(disk);
  await world.cli('stop');
  expect((await agent.read([read('f100')])).code).toBe('stopped');
});

test('a host that has no room to start says so, and holds nothing', async ({ skip }) => {
  skip(!canMount, needsRoot);
  const { world, disk } = await worldOnSmallDisk('state folder');
  const empty = fill(disk);
  await expect(world.connect()).rejects.toThrow(/disk.* is full/);
  empty();
  expect((await (await world.connect()).change([write('a', '')])).status).toBe('completed');
});

test('a read-only file, folder or file system fails the whole batch', async () => {
  const world = createWorld();
  const at = (name) => path.join(world.project, name);
  writeFiles(world.project, { a: 'x', file: { content: 'x', mode: 0o444 }, 'folder/b': 'x' });
  const cases = [
    [replace('file', 'x', 'y'), 'read_only'],
    [replace('folder/b', 'x', 'y'), 'permission_denied'],
    [{ op: 'move', path: 'folder/b', to: 'moved' }, 'permission_denied'],
    [write('folder/new/c', ''), 'permission_denied'],
  ];
  if (canMount) {
    mountSmallDisk(at('disk'), '64k');
    writeFiles(at('disk'), { c: 'x' });
    execaSync('mount', ['-o', 'remount,ro', at('disk')]);
    cases.push([write('disk/d', ''), 'read_only'], [replace('disk/c', 'x', 'y'), 'read_only']);
  }
  chmodSync(at('folder'), 0o555);
  await world.approve(world.project);
  await startHost(world, { obeysModes: true });
  const agent = await world.connect();
  const before = snapshot(world.project);
  for (const [step, code] of cases) {
    const receipt = await agent.change([replace('a', 'x', 'y'), write('new/file', ''), step]);
    expect(receipt, receipt.error).toMatchObject({ isError: true, code, unknown: 0 });
    expect(snapshot(world.project)).toEqual(before);
  }
  chmodSync(at('folder'), 0o755);
});

/** Each takes the root away, and returns the way to bring it back. */
const absences = {
  missing(root) {
    renameSync(root, `${root}-away`);
    return () => renameSync(`${root}-away`, root);
  },
  'a bare mount point'(root) {
    const bringBack = absences.missing(root);
    mkdirSync(root);
    return () => (rmdirSync(root), bringBack());
  },
  unreadable(root) {
    chmodSync(root, 0);
    return () => chmodSync(root, 0o755);
  },
};

test.for(Object.keys(absences))('recovery waits for a root that is %s', async (absence) => {
  const world = createWorld();
  const other = world.makeProject('other');
  await world.approve(world.project);
  await world.approve(other);
  const { before, request } = await leaveHalfABatch(world);
  const bringBack = absences[absence](world.project);
  await startHost(world, { obeysModes: true });
  const elsewhere = await world.connect({ cwd: other });
  expect((await elsewhere.change([write('a', '')])).status).toBe('completed');

  bringBack();
  const agent = await world.connect();
  expect((await agent.read([read('f100')])).preview[0].value).toBe('old');
  expect(snapshot(world.project)).toEqual(before);
  expect((await agent.call('ops_batch', request)).status).toBe('completed');
});

test('a root that vanishes during a batch is whole once it is back', async () => {
  const world = createWorld();
  const names = range(400).map((index) => `f${1000 + index}`);
  writeFiles(world.project, Object.fromEntries(names.map((name) => [name, 'old'.padEnd(50_000)])));
  await world.approve(world.project);
  const agent = await world.connect();
  const before = snapshot(world.project);
  const steps = names.map((name) => replace(name, 'old', 'new'));

  let receipt;
  while (!receipt?.isError) {
    const vanished = new Promise((resolve) => {
      const watcher = watch(world.project, (_event, name) => {
        if (name !== names[0]) return;
        watcher.close();
        resolve(absences.missing(world.project));
      });
    });
    receipt = await agent.change(steps);
    const bringBack = await vanished;
    expect((await agent.change([write('a', '')])).code).toBe('not_found');
    expect(readdirSync(world.folder)).not.toContain('project');
    bringBack();
    // The host may have been too quick.
    if (!receipt.isError) await agent.change([undo(receipt)]);
  }
  expect(receipt.error).toContain('became unavailable');
  await agent.read([read(names[0])]);
  expect(readText(world.project, names[0])).toMatch(/^old/);
  expect(snapshot(world.project)).toEqual(before);
});
