import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';
import { findStandIns } from '../../core/exec/sandbox/stand-ins.ts';
import { keychainProblem } from '../../core/mounts/credentials/keychain.ts';
import { listDamage } from '../../core/store/damaged.ts';
import { connectControl } from '../../ipc/control-client.ts';
import { readHostInfo } from '../../ipc/host-info.ts';
import { toFailure } from '../../platform/errors.ts';
import { isFolder } from '../../platform/paths.ts';
import { quote } from '../../platform/shell-quote.ts';
import { isNewer, version } from '../../platform/version.ts';
import { note, ok, problem, type Check } from './check.ts';

export const checkStateFolder: Check = ({ stateFolder }) => {
  const elsewhere = 'Mend that, or set DECKHAND_HOME to another folder.';
  try {
    const stats = statSync(stateFolder, { throwIfNoEntry: false });
    if (!stats) return [ok(`${stateFolder} is new.`)];
    if (!stats.isDirectory()) return [problem(`${stateFolder} is not a folder. ${elsewhere}`)];
    if (process.getuid && stats.uid !== process.getuid())
      return [
        problem(`${stateFolder} belongs to another user, perhaps through sudo. ${elsewhere}`),
      ];
    accessSync(stateFolder, constants.R_OK | constants.W_OK);
    if (process.platform === 'win32' || (stats.mode & 0o077) === 0) return [ok(stateFolder)];
    const mode = (stats.mode & 0o777).toString(8);
    return [
      note(
        `${stateFolder} was open to other users (mode ${mode}). Deckhand sets 700 whenever it opens it.`,
      ),
    ];
  } catch (error) {
    return [problem(`${toFailure(error, stateFolder).message} ${elsewhere}`)];
  }
};

export const checkHost: Check = async ({ stateFolder }) => {
  const remote = await connectControl(stateFolder);
  remote?.close();
  if (!remote) {
    const last = readHostInfo(stateFolder);
    if (last?.state !== 'failed') return [ok('Not running. The first client starts it.')];
    const log = path.join(stateFolder, 'host.log');
    return [
      problem(`Its last start failed: ${last.reason} See ${log}, then try \`deckhand serve\`.`),
    ];
  }
  const running = `Deckhand ${remote.host.version} is running (${remote.host.mode})`;
  if (remote.host.version === version) return [ok(`${running}.`)];
  const advice = isNewer(version, remote.host.version)
    ? 'Run `deckhand stop`, and the next client starts this version.'
    : 'Upgrade or remove this copy.';
  return [problem(`${running}, but this command is ${version}. ${advice}`)];
};

export const checkRoots: Check = (context) =>
  context.ask(async (control) => {
    const roots = await control('listRoots', {});
    if (roots.length === 0)
      return [note('No folder is approved yet. Try: deckhand roots add FOLDER --access write')];
    const missing = roots.filter((root) => root.missing);
    if (missing.length === 0) return [ok(`${roots.length} approved.`)];
    return missing.map((root) =>
      problem(
        `${root.path} is missing. Bring it back, or revoke it with \`deckhand roots remove\`.`,
      ),
    );
  });

export const checkStandIns: Check = (context) =>
  context.ask(async (control) => {
    const folders = new Set([
      process.cwd(),
      ...(await control('listRoots', {})).map((root) => root.path),
    ]);
    const found = [...folders].flatMap(findStandIns).map(quote);
    const text = `The sandbox of 0.1.0 left empty stand-ins. Unless one of its jobs still runs there, run: rm -d ${found.join(' ')}`;
    return found.length > 0 ? [problem(text)] : [];
  });

export const checkPause: Check = (context) =>
  context.ask(async (control) => [
    (await control('isPaused', {}))
      ? problem('All agents are paused. Run `deckhand resume`.')
      : ok('Agents are not paused.'),
  ]);

export const checkDamage: Check = ({ stateFolder }) => {
  const damage = isFolder(stateFolder) ? listDamage(stateFolder) : [];
  return damage.length > 0 ? damage.map(problem) : [ok('Nothing has been set aside.')];
};

export const checkKeychain: Check = async (context) => {
  const { stateFolder } = context;
  const missing = await keychainProblem();
  const where = `${path.join(stateFolder, 'secrets')}, which only you can read`;
  if (missing)
    return [
      note(`There is no keychain here (${missing}), so secrets and sign-ins are kept in ${where}.`),
    ];
  return context.ask(async (control) => {
    const inFiles = (await control('listSecrets', {}))
      .filter(({ store }) => store === 'file')
      .map(({ name }) => name);
    return [
      inFiles.length > 0
        ? note(
            `These secrets are in ${where}. Set them again to move them to the keychain: ${inFiles.join(', ')}`,
          )
        : ok('Secrets and sign-ins are kept in the keychain.'),
    ];
  });
};
