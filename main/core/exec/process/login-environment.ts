import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { homedir, userInfo } from 'node:os';
import path from 'node:path';
import { waitAtMost } from '../../../platform/async.ts';
import { markDescriptorsCloseOnExec } from '../../../platform/linux-descriptors.ts';
import { killTrees } from './kill-trees.ts';

const timeoutMs = 5000;
const systemPath = '/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin';

/** What a new terminal would have. If the profile fails or hangs, only the basics. */
export async function readLoginEnvironment(
  home = homedir(),
  givenShell?: string,
): Promise<Record<string, string | undefined>> {
  const { username, shell: accountShell } = account();
  const shell = givenShell || accountShell || '/bin/sh';
  const basics = { HOME: home, USER: username, LOGNAME: username, SHELL: shell, PATH: systemPath };
  // Profiles may print too, so the variables are printed between two markers.
  const mark = randomUUID();
  const script = `/bin/echo ${mark}; /usr/bin/env -0; /bin/echo ${mark}`;
  // The C shells take -l only as their sole flag.
  const flags = /^t?csh$/.test(path.basename(shell)) ? ['-i', '-c'] : ['-i', '-l', '-c'];
  markDescriptorsCloseOnExec();
  const startedAt = Date.now();
  const child = spawn(shell, [...flags, script], {
    cwd: '/',
    env: basics,
    stdio: ['ignore', 'pipe', 'ignore'],
    detached: true,
  });

  const answer = Promise.withResolvers<string | undefined>();
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    const [, listing, after] = (output += text).split(`${mark}\n`);
    if (after !== undefined) answer.resolve(listing);
  });
  for (const event of ['error', 'close']) child.on(event, () => answer.resolve(undefined));
  const listing = await waitAtMost(answer.promise, timeoutMs);
  child.stdout.destroy();
  if (listing !== undefined) return parseVariables(listing);

  console.error(`The login shell ${shell} did not give its environment, so commands go without.`);
  const isRunning = child.exitCode === null && child.signalCode === null;
  if (child.pid && isRunning)
    await killTrees([{ mark, root: { pid: child.pid, startedAt }, exitedAt: Date.now() }]);
  return basics;
}

function parseVariables(listing: string): Record<string, string> {
  const pairs = listing.matchAll(/([^=\0]+)=([^\0]*)\0/g);
  return Object.fromEntries(pairs.map(([, name = '', value = '']) => [name, value]));
}

/** A container's user may have no entry in the password file. */
function account(): { username?: string; shell?: string | null } {
  try {
    return userInfo();
  } catch {
    return {};
  }
}
