import { execFile } from 'node:child_process';
import { tmpdir } from 'node:os';
import { promisify } from 'node:util';
import { runRipgrep } from '../../core/files/search/ripgrep.ts';
import { Clients } from '../../core/setup/clients/clients.ts';
import { CommandOnPath } from '../../core/setup/command-on-path.ts';
import { thisComputer } from '../../core/setup/computer.ts';
import { thisInstallation } from '../../core/setup/own-command.ts';
import { findDesktopLaunch } from '../../ipc/desktop-launch.ts';
import { note, ok, problem, type Check, type Finding } from './check.ts';

const programTimeoutMs = 10_000;

export const checkSqlite: Check = async () => {
  try {
    const { default: Sqlite } = await import('better-sqlite3');
    const sqlite = new Sqlite(':memory:');
    const found = sqlite.prepare<[], string>('SELECT sqlite_version()').pluck().get();
    sqlite.close();
    return [ok(`SQLite ${found}`)];
  } catch (error) {
    return [brokenPart('SQLite', error)];
  }
};

export const checkRipgrep: Check = async () => {
  let output = '';
  try {
    await runRipgrep(tmpdir(), ['--version'], AbortSignal.timeout(programTimeoutMs), (text) => {
      output += text;
    });
    return [ok(output.split(/\r?\n/)[0] ?? '')];
  } catch (error) {
    return [brokenPart('ripgrep', error)];
  }
};

export const checkSandbox: Check = (context) =>
  context.ask(async (control) => {
    const why = await control('getSandboxProblem', { test: true });
    if (!why) return [ok('The sandbox passed its self-test.')];
    const unusable = (await control('listRoots', {})).filter(({ level }) => level === 'sandboxed');
    if (unusable.length === 0) return [note(`${why} Until then, commands need the level "full".`)];
    const folders = unusable.map(({ path }) => path).join(', ');
    return [problem(`${why} Until then, no command runs in ${folders}.`)];
  });

export const checkDesktop: Check = async ({ stateFolder }) => {
  const launch = findDesktopLaunch(stateFolder);
  if (!launch)
    return [
      note(
        'No display or no Electron here, so Deckhand runs headless. Approve folders with `deckhand roots add`.',
      ),
    ];
  if (process.platform !== 'linux') return [ok('The desktop app can start.')];

  const env = { ...process.env, ...launch.variables };
  const display = ok(`Display ${env['WAYLAND_DISPLAY'] || env['DISPLAY']}`);
  if (await hasTrayService(env)) return [display, ok('The desktop has a tray.')];
  return [
    display,
    note(
      'No tray answered on D-Bus. If no icon shows, run `deckhand` to open the app; GNOME needs the AppIndicator extension.',
    ),
  ];
};

export const checkClients: Check = async ({ stateFolder }) => {
  const clients = await new Clients(thisComputer(), thisInstallation(stateFolder)).list();
  const findings = clients.flatMap(({ id, name, state, isInstalled, problem: cause }) => {
    const add = `Run \`deckhand clients add ${id}\`.`;
    if (state === 'connected') return ok(`${name} is connected.`);
    if (state === 'off') return note(`${name} has Deckhand switched off. ${add}`);
    if (state === 'outdated') return problem(`${name}: ${cause} ${add}`);
    if (state === 'unreadable') return problem(`${name}: ${cause} Mend it by hand.`);
    return isInstalled ? note(`${name} is not connected. ${add}`) : [];
  });
  if (findings.length > 0) return findings;
  return [
    note('No known client was found. `deckhand clients snippet` prints an entry for others.'),
  ];
};

export const checkPath: Check = async ({ stateFolder }) => {
  const found = await new CommandOnPath(thisComputer(), thisInstallation(stateFolder)).get();
  if (found.isOn && (!found.isAvailable || !found.note)) return [ok(`${found.filePath}`)];
  return [note(found.note ?? "`deckhand` is not on PATH. The app's Settings view puts it there.")];
};

function brokenPart(name: string, error: unknown): Finding {
  const [cause] = (error as Error).message.split('\n');
  return problem(`${name} does not work (${cause}). Install Deckhand again.`);
}

/** An older XEmbed tray does not show here, so a no is never more than a note. */
async function hasTrayService(env: NodeJS.ProcessEnv): Promise<boolean> {
  // With no address, the tool would start a bus of its own.
  if (!env['DBUS_SESSION_BUS_ADDRESS']) return false;
  const question = [
    '--session',
    '--print-reply',
    '--dest=org.freedesktop.DBus',
    '/org/freedesktop/DBus',
    'org.freedesktop.DBus.NameHasOwner',
    'string:org.kde.StatusNotifierWatcher',
  ];
  return promisify(execFile)('dbus-send', question, { env, timeout: programTimeoutMs }).then(
    ({ stdout }) => stdout.includes('boolean true'),
    () => false,
  );
}
