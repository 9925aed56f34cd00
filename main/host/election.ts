import { setTimeout as delay } from 'node:timers/promises';
import type { HostMode } from '../contract/control/host.ts';
import { Failure } from '../core/failure.ts';
import { isNewer, version } from '../link/version.ts';
import { dialControl, type RemoteControl } from './control/dial-control.ts';
import { type StateLock, tryStateLock } from './state-lock.ts';

const electionLimitMs = 20_000;
const retryMs = 15;

export type Claimed = { lock: StateLock } | { remote: RemoteControl };

/** Takes the state folder, or connects to the host that has it. Waits out starts and stops. */
export async function claimOrDial(stateFolder: string): Promise<Claimed> {
  for (const deadline = performance.now() + electionLimitMs; performance.now() < deadline;) {
    const lock = tryStateLock(stateFolder);
    if (lock) return { lock };
    const remote = await dialControl(stateFolder);
    if (remote) return { remote };
    // Uneven, or two that start together could block each other for ever.
    await delay(retryMs * (0.5 + Math.random()));
  }
  throw new Failure('locked', `Another Deckhand holds ${stateFolder} and does not answer.`);
}

/** The desktop app takes over from a headless host, and a newer version from an older one. */
export async function elect(stateFolder: string, mode: HostMode): Promise<Claimed> {
  for (;;) {
    const claimed = await claimOrDial(stateFolder);
    if ('lock' in claimed) return claimed;
    const { host } = claimed.remote;
    const isBetterMode = mode === 'desktop' && host.mode === 'headless';
    if (!(host.version === version ? isBetterMode : isNewer(version, host.version))) return claimed;
    await claimed.remote.stopHost('handover');
  }
}
