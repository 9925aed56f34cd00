import { existsSync, readFileSync } from 'node:fs';
import { commandLevel, type Level } from '../../../contract/access.ts';
import { Failure } from '../../../platform/errors.ts';
import { findSystemProgram, systemProgram } from './bubblewrap.ts';
import {
  canForbidNamespaces,
  proveConfinement,
  tryInBubblewrap,
  tryInSeatbelt,
} from './self-test.ts';

const appArmorSwitch = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';

/** So that installing what was missing takes effect without a restart. */
const retestAfterMs = 5000;

/** Whether the sandbox works here. Nothing is tested until it is first needed. */
export class Availability {
  /** What the last self-test found. */
  lastProblem: string | undefined;
  forbidsNamespaces = false;
  #test: Promise<string | undefined> | undefined;

  /** Why there is no sandbox and how to get it, or undefined once the self-test has passed. */
  problem(): Promise<string | undefined> {
    return (this.#test ??= this.#runTest());
  }

  /** The level that a request for commands suggests. */
  async levelToAsk(): Promise<Level> {
    return (await this.problem()) ? 'full' : commandLevel;
  }

  async require(): Promise<void> {
    const problem = await this.problem();
    if (problem) throw new Failure('unsupported', problem);
  }

  async #runTest(): Promise<string | undefined> {
    const why =
      findMissingRequirement() ??
      (await this.#prove().then(
        () => undefined,
        ({ message }: Error) => `Its self-test failed (${message}). ${adviceOn(message)}`,
      ));
    if (why) setTimeout(() => (this.#test = undefined), retestAfterMs).unref();
    return (this.lastProblem = why && `The sandbox is not available. ${why}`);
  }

  async #prove(): Promise<void> {
    if (process.platform === 'darwin') return proveConfinement(tryInSeatbelt);
    this.forbidsNamespaces = await canForbidNamespaces(systemProgram('bwrap'));
    await proveConfinement((trial) => tryInBubblewrap(trial, this.forbidsNamespaces));
  }
}

function findMissingRequirement(): string | undefined {
  if (process.platform === 'darwin') return undefined;
  if (process.platform !== 'linux')
    return 'It exists only on Linux and macOS. On Windows, run the agent and Deckhand inside WSL 2.';
  if (!findSystemProgram('bwrap'))
    return 'bubblewrap is not installed. Install it, as with `sudo apt install bubblewrap`.';
  if (findSystemProgram('nsenter') && findSystemProgram('mount')) return undefined;
  return 'It needs `nsenter` and `mount`. Install util-linux.';
}

function adviceOn(cause: string): string {
  if (process.platform === 'darwin') return 'Start Deckhand outside any other sandbox.';
  if (/-signal/.test(cause)) return 'It needs GNU coreutils 8.31 or later.';
  if (existsSync(appArmorSwitch) && readFileSync(appArmorSwitch, 'utf8').trim() === '1') {
    return 'AppArmor restricts user namespaces here. The deb installs a profile that allows them for Deckhand; or `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0` lifts that for all programs.';
  }
  return 'It needs unprivileged user namespaces: see that `sysctl user.max_user_namespaces` is above 0, and that no container or other sandbox around Deckhand forbids them.';
}
