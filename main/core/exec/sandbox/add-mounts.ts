import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { libc } from '../../../platform/libc.ts';
import { markDescriptorsCloseOnExec } from '../../../platform/linux-descriptors.ts';
import { childrenOf, readProc } from '../process/linux-processes.ts';
import { coverFor, inside, systemProgram } from './bubblewrap.ts';
import type { Rule } from './rule.ts';

// bubblewrap takes about 3,000 mounts, in quadratic time, and none once it has started. So `mount`
// adds the rest, and those that a running sandbox comes to need, from outside.

const timeoutMs = 30_000;
const ioctl = libc('int ioctl(int fd, unsigned long request)');
/** NS_GET_USERNS, from ioctl_ns(2). */
const getOwner = 0xb701;

export interface RunningSandbox {
  /** Its first process. */
  pid: number;
  mountPoints: Set<string>;
}

/** Waits until bubblewrap has set it up. Undefined if it has ended. */
export async function findSandbox(wrapperPid: number): Promise<RunningSandbox | undefined> {
  for (
    const deadline = performance.now() + timeoutMs;
    performance.now() < deadline;
    await delay(2)
  ) {
    if (!/\) [^ZX]/.test(readProc(`/proc/${wrapperPid}/stat`))) return undefined;
    const [pid = 0] = childrenOf(wrapperPid);
    // Its mounts show before bubblewrap has let go of the old root, where `nsenter` would land.
    if (readProc(`/proc/${pid}/comm`) === 'bwrap\n') continue;
    const mountPoints = mountPointsOf(pid);
    if (mountPoints.has(inside.mounts)) return { pid, mountPoints };
  }
  throw new Error('the sandbox did not start');
}

/** `mounts` is the folder that the sandbox sees as `inside.mounts`. */
export function addOvermounts(
  { pid }: RunningSandbox,
  overmounts: Rule[],
  mounts: string,
): Promise<void> {
  const rowOf = (rule: Rule): string[] =>
    rule.mode === 'hide'
      ? [`${inside.mounts}/${coverFor(rule)}`, rule.filePath, 'bind']
      : [rule.filePath, rule.filePath, 'rbind,ro,nosuid,nodev'];
  return mountAll(pid, overmounts.map(rowOf), mounts);
}

/** For a sandbox that waits for its overmounts: adds them, and lets it go on. */
export async function completeSandbox(
  sandbox: RunningSandbox,
  overmounts: Rule[],
  pins: string[],
  mounts: string,
): Promise<void> {
  const empty = `${inside.mounts}/hidden-folder`;
  // The pins go on a second copy of the tree, which is then covered.
  const pinning = pins.toReversed().map((folder) => [empty, inside.stage + folder, 'bind']);
  await mountAll(
    sandbox.pid,
    [['/', inside.stage, 'rbind'], ...pinning, [empty, inside.stage, 'bind']],
    mounts,
  );
  await addOvermounts(sandbox, overmounts, mounts);
  await mountAll(sandbox.pid, [[inside.mounts, inside.ready, 'bind']], mounts);
}

async function mountAll(pid: number, rows: string[][], mounts: string): Promise<void> {
  const name = randomUUID();
  const lines = rows.map(
    ([source = '', target = '', options]) =>
      `${escapeField(source)} ${escapeField(target)} none ${options}\n`,
  );
  using cleanUp = new DisposableStack();
  writeFileSync(path.join(mounts, name), lines.join(''));
  cleanUp.defer(() => rmSync(path.join(mounts, name)));
  const namespace = cleanUp.adopt(openSync(`/proc/${pid}/ns/mnt`, 'r'), closeSync);
  // The sandbox's processes are in a user namespace below the one that may mount.
  const owner = cleanUp.adopt(ioctl(namespace, getOwner), closeSync);
  const enter = [
    '--mount=/proc/self/fd/3',
    '--user=/proc/self/fd/4',
    `--pid=/proc/${pid}/ns/pid`,
    '--preserve-credentials',
  ];
  const mount = [
    systemProgram('mount'),
    '--all',
    '--no-mtab',
    '--no-canonicalize',
    '--internal-only',
    '--fstab',
    `${inside.mounts}/${name}`,
  ];
  markDescriptorsCloseOnExec();
  const child = spawn(systemProgram('nsenter'), [...enter, ...mount], {
    cwd: '/',
    env: {},
    stdio: ['ignore', 'ignore', 'pipe', namespace, owner],
    timeout: timeoutMs,
    killSignal: 'SIGKILL',
  });
  let errors = '';
  child.stderr?.on('data', (text) => (errors += text));
  const [code] = (await once(child, 'close')) as [number | null];
  const made = mountPointsOf(pid);
  // The last mount lets the command go on, and it may have ended already.
  if (made.size === 0) return;
  // `mount` exits with 0 even if it has skipped them all.
  if (code !== 0 || !rows.every(([, target = '']) => made.has(target)))
    throw new Error(errors.split('\n')[0] || 'a mount was not made');
}

function mountPointsOf(pid: number): Set<string> {
  const fields = readProc(`/proc/${pid}/mountinfo`).matchAll(/^(?:\S+ ){4}(\S+)/gm);
  return new Set(Array.from(fields, ([, point = '']) => unescapeField(point)));
}

/** Both fstab and mountinfo write white space and backslashes in octal. */
function escapeField(text: string): string {
  return text.replaceAll(
    /[ \t\n\r\\]/g,
    (each) => `\\${each.charCodeAt(0).toString(8).padStart(3, '0')}`,
  );
}

function unescapeField(text: string): string {
  return text.replaceAll(/\\([0-7]{3})/g, (_, digits: string) =>
    String.fromCharCode(Number.parseInt(digits, 8)),
  );
}
