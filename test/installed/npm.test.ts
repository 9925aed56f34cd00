import { cpSync, existsSync, readdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { connectControl } from '../../main/ipc/control-client.ts';
import { repository } from '../../scripts/locations.ts';
import { readText } from '../support/files.ts';
import {
  approveSources,
  doMainJob,
  installFolder,
  registeredEntry,
  rewindCommand,
  runSandboxed,
  startAskingJob,
} from '../support/installed.ts';
import { reconnected } from '../support/processes.ts';
import { createWorld } from '../support/world.ts';

const timeout = 600_000;
const npm = (cwd, ...args) =>
  execa('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], { cwd });

/** The sources as they are now, without what is built or installed. */
async function copySources(folder) {
  const copy = path.join(folder, 'sources');
  const { stdout } = await execa('git', ['ls-files', '-co', '--exclude-standard'], {
    cwd: repository,
    lines: true,
  });
  for (const name of stdout.filter((each) => existsSync(path.join(repository, each)))) {
    cpSync(path.join(repository, name), path.join(copy, name));
  }
  return copy;
}

async function pack(copy, version) {
  const manifest = { ...JSON.parse(readText(copy, 'package.json')), version };
  writeFileSync(path.join(copy, 'package.json'), JSON.stringify(manifest));
  await npm(copy, 'pack');
  return path.join(copy, `deckhand-${version}.tgz`);
}

async function installedWorld(command) {
  // A display alone must not make it look for a desktop app.
  const world = createWorld({
    command: [command],
    env: { DECKHAND_HEADLESS: '', DISPLAY: ':none' },
  });
  await approveSources(world);
  return world;
}

test(
  'installed from a tarball it does the main job, and an upgrade under it loses nothing',
  { timeout },
  async () => {
    const folder = installFolder();
    const copy = await copySources(folder);
    symlinkSync(path.join(repository, 'node_modules'), path.join(copy, 'node_modules'));
    const install = async (version) =>
      npm(folder, 'install', '--global', '--prefix', folder, await pack(copy, version));
    await install('1.0.0');
    const built = path.join(folder, 'lib/node_modules/deckhand/out/main');
    expect(readText(built, 'LICENSES.md')).toContain('zod');
    const world = await installedWorld(path.join(folder, 'bin/deckhand'));
    const entry = await registeredEntry(world);
    const agent = await world.connect(entry);
    await doMainJob(agent, world.project);
    const answer = await startAskingJob(agent);

    await install('1.0.1');
    expect(await world.status()).toMatchObject({ mode: 'headless', version: '1.0.0' });
    await doMainJob(agent, world.project);

    expect((await world.cli('roots', 'list')).stdout).toContain(world.project);
    expect((await world.status()).version).toBe('1.0.1');
    await reconnected(agent);
    await answer();
    await runSandboxed(world, agent);
    await rewindCommand(world, agent);

    // The next version may have none of this one's files.
    const remote = await connectControl(world.state);
    const moved = path.join(folder, 'moved');
    renameSync(built, moved);
    const clients = await remote.control('listClients', {}).finally(() => {
      renameSync(moved, built);
      remote.close();
    });
    expect(clients).toContainEqual(expect.objectContaining({ id: 'cursor' }));
  },
);

test('installed from a git URL it builds itself, and does the main job', { timeout }, async () => {
  const folder = installFolder();
  const copy = await copySources(folder);
  const git = execa({ cwd: copy, env: { HOME: folder } });
  await git`git init -q`;
  await git`git add -A`;
  await git`git -c user.name=test -c user.email=test@example.com commit -qm Sources`;

  await npm(folder, 'install', '--prefix', folder, `git+${pathToFileURL(copy)}`);

  expect(readdirSync(path.join(folder, 'node_modules'))).not.toContain('electron');
  const world = await installedWorld(path.join(folder, 'node_modules/.bin/deckhand'));
  const agent = await world.connect();
  await doMainJob(agent, world.project);
  await rewindCommand(world, agent);
  expect((await world.status()).mode).toBe('headless');
});
