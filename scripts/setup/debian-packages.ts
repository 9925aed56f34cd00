import { existsSync } from 'node:fs';
import { execa } from 'execa';
import { runProgram } from '../run-program.ts';
import { TaskError } from '../task-error.ts';

/** What Electron links against. */
export const ELECTRON_LIBRARIES: string[] = [
  'libgtk-3-0',
  'libnss3',
  'libasound2',
  'libgbm1',
  'libxtst6',
];

/** Those, and the private desktop that the tests and the benchmark run the tray on. */
export const DESKTOP_PACKAGES: string[] = [
  ...ELECTRON_LIBRARIES,
  'libxss1',
  'libnotify4',
  'xvfb',
  'xauth',
  'x11-utils',
  'dbus-x11',
  'openbox',
  'trayer',
  'xdotool',
  'imagemagick',
  'fonts-dejavu-core',
  // The tests of commands run these.
  'dunst',
  'lsof',
  'procps',
  'python3',
  'git',
  // The sandbox, and the everyday tools that its tests run.
  'bubblewrap',
  'bindfs',
  'curl',
  'openssl',
  'make',
  'python3-pytest',
  'python3-venv',
  'socat',
];

/** On Debian and its kin, installs what is missing when run as root, and otherwise names it. */
export async function ensureDebianPackages(names: string[]): Promise<void> {
  if (!existsSync('/etc/debian_version')) return;
  const installed = await installedPackages();
  const missing = names.filter((name) => !installed.has(name));
  if (missing.length === 0) return;

  if (process.getuid?.() !== 0) {
    throw new TaskError(`System packages are missing: sudo apt-get install ${missing.join(' ')}`);
  }
  console.log(`Installing ${missing.join(' ')}`);
  // One unreachable source fails the update, yet the others may well have what is needed.
  await execa('apt-get', ['update', '-qq'], { stdio: 'inherit', reject: false });
  await runProgram('apt-get', ['install', '-qqy', '--no-install-recommends', ...missing], {
    DEBIAN_FRONTEND: 'noninteractive',
  });
}

async function installedPackages(): Promise<Set<string>> {
  const format = '${db:Status-Status} ${Package}\n';
  const { stdout } = await execa('dpkg-query', ['--show', '--showformat', format]);
  // Newer releases renamed some libraries for 64-bit time, as in libasound2t64.
  const lines = stdout.matchAll(/^installed (\S+?)(?:t64)?$/gm);
  return new Set(lines.map(([, name = '']) => name));
}
