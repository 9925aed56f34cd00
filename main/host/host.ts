import type { Control, ControlInput } from '../contract/control.ts';
import type { HostMode } from '../contract/control/host.ts';
import type { Changes } from '../core/changes.ts';
import { toFailure } from '../core/failure.ts';
import { listDamage } from '../core/store/damaged.ts';
import { writeHostNote } from '../link/host-note.ts';
import { prepareStateFolder } from '../link/state-folder.ts';
import { version } from '../link/version.ts';
import { Calls } from './calls.ts';
import { Connections } from './connections.ts';
import { createControl } from './control/control.ts';
import type { RemoteControl } from './control/dial-control.ts';
import { serveControl } from './control/serve-control.ts';
import { storedHandlers } from './control/stored-handlers.ts';
import type { Desktop } from './desktop.ts';
import { elect } from './election.ts';
import { keepOwnCode } from './keep-own-code.ts';
import { openServices } from './services.ts';
import { listenOnSocket } from './socket-server.ts';
import type { StateLock } from './state-lock.ts';
import { tuneEngine } from './tune-engine.ts';

type StopReason = ControlInput<'stop'>['reason'];

export interface Host {
  stateFolder: string;
  control: Control;
  changes: Changes;
  /** Resolves once the host has finished its writes and let go of the state folder. */
  stopped: Promise<StopReason>;
}

/** Becomes the host of a state folder, or returns a line to the host that keeps it. */
export async function becomeHost(
  folder: string,
  desktop?: Desktop,
): Promise<{ host: Host } | { remote: RemoteControl }> {
  const stateFolder = prepareStateFolder(folder);
  const mode = desktop ? 'desktop' : 'headless';
  const claimed = await elect(stateFolder, mode);
  if ('remote' in claimed) return claimed;
  try {
    return { host: await serve(stateFolder, mode, claimed.lock, desktop) };
  } catch (error) {
    const reason = toFailure(error).message;
    try {
      writeHostNote(stateFolder, { state: 'failed', at: Date.now(), reason });
    } finally {
      claimed.lock.release();
    }
    throw error;
  }
}

async function serve(
  stateFolder: string,
  mode: HostMode,
  lock: StateLock,
  desktop?: Desktop,
): Promise<Host> {
  tuneEngine();
  keepOwnCode(import.meta.dirname);
  const services = await openServices(stateFolder, desktop);
  const calls = new Calls(services);
  const connections = new Connections(services, calls);
  const stopRequest = Promise.withResolvers<StopReason>();
  const control = createControl({
    ...storedHandlers(services),
    status: () => ({
      running: true,
      pid: process.pid,
      mode,
      version,
      paused: services.pause.isOn,
      busy: calls.isBusy,
      connections: connections.list(),
      requests: services.requests.list(),
      problems: listDamage(stateFolder),
    }),
    show: () => desktop?.show(),
    stop: ({ reason }) => stopRequest.resolve(reason),
  });
  const server = await listenOnSocket(stateFolder, (socket, preamble) =>
    preamble.kind === 'control'
      ? serveControl(socket, control)
      : connections.accept(socket, preamble),
  );
  try {
    writeHostNote(stateFolder, { state: 'listening', version, mode, ...server.contact });
  } catch (error) {
    // Nobody could find this host, and its socket would keep it alive.
    server.stopListening();
    await services.close();
    throw error;
  }

  async function stop(reason: StopReason): Promise<StopReason> {
    try {
      server.stopListening();
      await calls.drain();
      await connections.close();
      await services.close();
      // Bridges read this when their line ends, to learn whether to wait or to stay away.
      writeHostNote(stateFolder, { state: reason, at: Date.now() });
    } catch (error) {
      console.error('Deckhand did not stop cleanly:', error);
    }
    lock.release();
    server.hangUp();
    return reason;
  }
  return {
    stateFolder,
    control,
    changes: services.changes,
    stopped: stopRequest.promise.then(stop),
  };
}
