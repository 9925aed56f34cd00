import { existsSync, readFileSync } from 'node:fs';
import { findBubblewrap } from './bubblewrap.ts';

const appArmorSwitch = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns';

/** What is plainly lacking, and how to get it. */
export function findMissingRequirement(helper: string): string | undefined {
  if (process.platform === 'darwin') return undefined;
  if (process.platform !== 'linux') {
    return 'It exists only on Linux and macOS. On Windows, run the agent and Deckhand inside WSL 2.';
  }
  if (!findBubblewrap()) {
    return 'bubblewrap is not installed. Install it, as with `sudo apt install bubblewrap`.';
  }
  if (existsSync(helper)) return undefined;
  return `Its helper for ${process.arch} is missing (${helper}). Install Deckhand again.`;
}

export function explainFailedTest(cause: string): string {
  return `Its self-test failed (${cause}). ${adviceOn(cause)}`;
}

function adviceOn(cause: string): string {
  if (process.platform === 'darwin') return 'Start Deckhand outside any other sandbox.';
  if (/-signal|--perms/.test(cause))
    return 'It needs GNU coreutils 8.31 and bubblewrap 0.5, or later.';
  if (existsSync(appArmorSwitch) && readFileSync(appArmorSwitch, 'utf8').trim() === '1') {
    return 'AppArmor restricts user namespaces here. `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0` lifts that, for all programs.';
  }
  return 'It needs unprivileged user namespaces: see that `sysctl user.max_user_namespaces` is above 0, and that no container or other sandbox around Deckhand forbids them.';
}
