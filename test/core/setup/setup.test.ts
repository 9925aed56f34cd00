import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { CommandOnPath } from '../../../main/core/setup/command-on-path.ts';
import { ownCommand } from '../../../main/core/setup/own-command.ts';
import { startAtLogin } from '../../../main/core/setup/start-at-login.ts';
import manifest from '../../../package.json' with { type: 'json' };
import { builtCommand } from '../../../scripts/locations.ts';
import { readText, snapshot } from '../../support/files.ts';
import { throwawayComputer } from '../../support/setup.ts';
import { writeFiles } from '../../support/world.ts';

const packaged = {
  appFolder: '/app/resources/app.asar',
  runtime: '/app/deckhand',
  isElectron: true,
};

test('the packaged app registers its launcher, or on Windows its binary', () => {
  const { computer, installation } = throwawayComputer(packaged);
  // The variables of an editor that is itself an AppImage.
  computer.env = { APPIMAGE: '/Editor.AppImage', APPDIR: '/tmp/.mount_Editor' };
  expect(ownCommand(computer, installation).program).toBe('/app/resources/bin/deckhand');
  expect(ownCommand({ ...computer, platform: 'win32' }, installation)).toEqual({
    program: '/app/deckhand',
    args: ['/app/resources/app.asar/out/main/deckhand.cjs'],
    variables: { ELECTRON_RUN_AS_NODE: '1' },
  });
});

test("Node is named by its link on PATH, which outlasts the version's folder", () => {
  const { home, computer, installation } = throwawayComputer();
  symlinkSync(process.execPath, path.join(home, 'node'));
  computer.env.PATH = home;
  expect(ownCommand(computer, installation).program).toBe(path.join(home, 'node'));
});

test("an AppImage's command finds the script wherever the image is mounted", async () => {
  const { computer, installation } = throwawayComputer();
  computer.env = { APPIMAGE: '/Deckhand.AppImage', APPDIR: path.dirname(process.execPath) };
  const { program, args } = ownCommand(computer, installation);
  expect(program).toBe('/Deckhand.AppImage');
  expect((await execa(process.execPath, [...args, '--version'])).stdout).toBe(manifest.version);
});

test('the command on PATH runs, from a folder with an awkward name, and comes off again', async () => {
  const { folder, home, computer, installation } = throwawayComputer();
  installation.appFolder = path.join(folder, "it's $(here)");
  writeFiles(installation.appFolder, { 'out/main/deckhand.cjs': 'console.log(process.argv[2])' });
  const onPath = new CommandOnPath(computer, installation);
  const { filePath, note } = await onPath.set(true);
  expect(note).toContain(`add ${home}/.local/bin to your PATH`);
  expect((await execa(filePath, ['a b'])).stdout).toBe('a b');

  computer.env.PATH = path.dirname(filePath);
  expect(await onPath.get()).toMatchObject({ isOn: true, note: null });
  const other = new CommandOnPath(computer, { ...installation, appFolder: '/elsewhere' });
  expect((await other.get()).note).toContain('another copy');
  expect((await onPath.set(false)).isOn).toBe(false);
  expect(existsSync(filePath)).toBe(false);
});

test.each([
  ['a file', (filePath) => writeFiles('/', { [filePath]: '#!/bin/sh' })],
  ['a dangling symlink', (filePath) => symlinkSync('gone', filePath)],
  ["npm's own link", (filePath) => symlinkSync(builtCommand, filePath)],
])('%s in the place of the command is neither replaced nor removed', async (_, make) => {
  const { home, computer, installation } = throwawayComputer();
  computer.env.PATH = path.join(home, '.local/bin');
  mkdirSync(computer.env.PATH, { recursive: true });
  make(path.join(home, '.local/bin/deckhand'));
  const before = snapshot(home);
  const onPath = new CommandOnPath(computer, installation);
  for (const isOn of [true, false]) await expect(onPath.set(isOn)).rejects.toThrow('bin/deckhand');
  expect(snapshot(home)).toEqual(before);
});

test('on Windows the command is a batch file that keeps a percent sign', async () => {
  const options = { ...packaged, platform: 'win32', runtime: '/100%/deckhand.exe' };
  const { computer, installation } = throwawayComputer(options);
  const { filePath } = await new CommandOnPath(computer, installation).set(true);
  expect(filePath).toMatch(/WindowsApps.deckhand\.cmd$/);
  expect(readText(filePath)).toContain('set "ELECTRON_RUN_AS_NODE=1"\r\n"/100%%/deckhand.exe" "');
});

test('start at login is an autostart entry on Linux', async () => {
  const { home, computer, installation } = throwawayComputer();
  const app = { program: '/my apps/100%/$deckhand', args: [] };
  const login = startAtLogin({ computer, installation, app });
  const { isOn, filePath } = await login.set(true);
  expect([isOn, filePath]).toEqual([true, path.join(home, '.config/autostart/deckhand.desktop')]);
  expect(readText(filePath)).toContain(
    String.raw`Exec=env DECKHAND_HOME=${installation.stateFolder} "/my apps/100%%/\\$deckhand" --background`,
  );

  writeFiles('/', { [filePath]: `${readText(filePath)}Hidden=true\n` });
  expect((await login.get()).isOn).toBe(false);
  await login.set(false);
  expect(existsSync(filePath)).toBe(false);

  writeFiles('/', { [filePath]: '[Desktop Entry]\n' });
  await expect(login.set(true)).rejects.toThrow('not written by Deckhand');
});

test('with no desktop, start at login says why it cannot be switched on', async () => {
  const login = startAtLogin(throwawayComputer());
  expect((await login.get()).isAvailable).toBe(false);
  await expect(login.set(true)).rejects.toThrow('no desktop');
});
