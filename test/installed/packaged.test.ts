import {
  copyFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { launchScript } from '../../main/platform/app-image.ts';
import { version } from '../../main/platform/version.ts';
import { packagedApp } from '../../scripts/locations.ts';
import { desktopWorld } from '../support/desktop-world.ts';
import { startDesktop } from '../support/desktop.ts';
import { readBytes } from '../support/files.ts';
import {
  approveSources,
  doMainJob,
  installFolder,
  registeredEntry,
  rewindCommand,
  runSandboxed,
  sources,
  startAskingJob,
} from '../support/installed.ts';
import { controlOf, reconnected } from '../support/processes.ts';
import { createWorld, writeFiles } from '../support/world.ts';

const nobody = 65_534;
const isRoot = process.getuid() === 0;
const asUser = isRoot
  ? ['/usr/bin/setpriv', `--reuid=${nobody}`, `--regid=${nobody}`, '--clear-groups']
  : [];
const newerVersion = version.replaceAll(/\d/g, '9');

function unpack() {
  const app = path.join(installFolder(), 'Deckhand App');
  cpSync(path.dirname(packagedApp.executable), app, { recursive: true });
  return { app, command: path.join(app, 'resources/bin/deckhand') };
}

/** Replaces the binary and the archive as a package manager does. Every chunk gets a new name. */
function upgrade(app) {
  const archive = path.join(app, 'resources/app.asar');
  const newer = readBytes(archive)
    .toString('latin1')
    .replaceAll(`"${version}"`, `"${newerVersion}"`)
    .replaceAll(/-([\w-]{8}\.cjs)/g, '_$1');
  writeFileSync(`${archive}.new`, newer, 'latin1');
  const binary = path.join(app, 'deckhand');
  copyFileSync(binary, `${binary}.new`);
  for (const file of [archive, binary]) renameSync(`${file}.new`, file);
}

/** A page that did not load is one colour; text has hundreds. The tray's icon has the same name. */
async function expectDrawnWindow({ env }) {
  const run = execa({ env, lines: true });
  async function colours() {
    for (const id of (await run`xdotool search --onlyvisible --name ^Deckhand$`).stdout) {
      // Measured first: an icon may vanish, and `import` then waits for a click to name a window.
      const { stdout: geometry } = await run`xdotool getwindowgeometry --shell ${id}`;
      if (Number(parseEnv(geometry.join('\n')).WIDTH) <= 700) continue;
      return Number((await run`import -silent -window ${id} -format %k info:`).stdout[0]);
    }
    return 0;
  }
  await expect.poll(colours, { interval: 250 }).toBeGreaterThan(100);
}

/** The unpacked app on a desktop, for a user who is not root and has only bash on PATH. */
async function ordinaryUser() {
  const desktop = await startDesktop();
  onTestFinished(() => desktop.stop());
  const { app, command } = unpack();
  const [PATH, XAUTHORITY] = ['programs', 'xauthority'].map((name) => path.join(app, '..', name));
  mkdirSync(PATH);
  symlinkSync('/bin/bash', path.join(PATH, 'bash'));
  writeFileSync(XAUTHORITY, readBytes(desktop.env.XAUTHORITY));
  const world = createWorld({
    command: [...asUser, command],
    env: {
      ...desktop.env,
      PATH,
      XAUTHORITY,
      DBUS_SESSION_BUS_ADDRESS: 'disabled:',
      DECKHAND_HEADLESS: '',
    },
  });
  writeFiles(world.project, sources);
  if (isRoot) await execa('chown', ['-R', `${nobody}:${nobody}`, world.folder]);
  return { app, desktop, world };
}

test('for an ordinary user with no Node, the app does its main job, a terminal job and a screenshot', async () => {
  const { desktop, world } = await ordinaryUser();
  await approveSources(world);

  const agent = await world.connect();
  const { mode, pid } = await world.status();
  expect(mode).toBe('desktop');
  expect(readBytes(`/proc/${pid}/cmdline`).toString()).not.toContain('--no-sandbox');
  await doMainJob(agent, world.project);
  await (
    await startAskingJob(agent)
  )();

  const shooting = agent.call('screenshot', {});
  await world.allow('screenshot');
  expect(await shooting).toMatchObject({ width: 1280, height: 720 });
  await world.cli();
  await expectDrawnWindow(desktop);
  await runSandboxed(world, agent);
  await rewindCommand(world, agent);
});

test.each([
  ['a new client connects', ({ world, entry }) => world.connect(entry)],
  [
    'the window is opened',
    async ({ control, desktop }) => {
      await control('show', {});
      await expectDrawnWindow(desktop);
    },
  ],
])('replaced while in use, the app works on, and hands over when %s', async (_, trigger) => {
  const { app, command } = unpack();
  const { desktop, world } = await desktopWorld({ command: [command] });
  await approveSources(world);
  const entry = await registeredEntry(world);
  const agent = await world.connect(entry);
  const answerEarlier = await startAskingJob(agent);

  upgrade(app);
  const control = await controlOf(world);
  expect(await control('listClients', {})).toContainEqual(
    expect.objectContaining({ id: 'cursor' }),
  );
  await doMainJob(agent, world.project);
  const answerLater = await startAskingJob(agent);
  expect((await world.status()).version).toBe(version);

  await trigger({ world, desktop, entry, control });
  expect(await world.status()).toMatchObject({ mode: 'desktop', version: newerVersion });
  await reconnected(agent);
  await answerEarlier();
  await answerLater();
});

test.each(['desktop', 'headless'])(
  "from an AppImage, a %s host and its jobs outlive their starters' mounts",
  async (mode) => {
    const { app } = unpack();
    const folder = path.dirname(app);
    const appImage = path.join(folder, 'Deckhand.AppImage');
    copyFileSync(path.join(import.meta.dirname, 'fixtures/app-image.sh'), appImage);
    const script = '/mount/resources/app.asar/out/main/deckhand.cjs';
    const { args } = launchScript(
      script,
      { APPDIR: '/mount', APPIMAGE: appImage },
      '/mount/deckhand',
    );
    const { world } = await desktopWorld({
      command: [appImage, ...args],
      env: { ELECTRON_RUN_AS_NODE: '1', DECKHAND_HEADLESS: mode === 'headless' ? '1' : '' },
    });
    await approveSources(world);
    const entry = await registeredEntry(world);
    expect(entry.command[0]).toBe(appImage);

    await (await world.connect(entry)).close();
    const mounts = () => readdirSync(folder).filter((name) => name.startsWith('mount'));
    await expect.poll(mounts, 'only the host is mounted').toHaveLength(1);
    const agent = await world.connect(entry);
    expect((await world.status()).mode).toBe(mode);
    await doMainJob(agent, world.project);
    const { stdout } = await agent.call('shell_run', { command: 'env' });
    expect(stdout.text).not.toContain(folder);

    const answer = await startAskingJob(agent);
    await world.cli('stop');
    await expect.poll(mounts, 'the bridge and the job are mounted').toHaveLength(2);
    await answer(await world.connect(entry));
  },
);

test("an AppImage refuses to run without Chromium's sandbox", async () => {
  const { app, world } = await ordinaryUser();
  const [program, ...args] = [
    ...asUser,
    path.join(app, 'deckhand'),
    '--no-sandbox',
    '--background',
  ];
  const env = { ...world.env, APPDIR: app, APPIMAGE: `${app}.AppImage` };
  expect(await execa(program, args, { env, extendEnv: false, reject: false })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Install the deb'),
  });
});
