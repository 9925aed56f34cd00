import type { Control, ControlInput } from '../contract/control/control.ts';
import type { HostMode } from '../contract/control/host.ts';
import type { HostEvents } from '../core/access/events.ts';
import { listDamage } from '../core/store/damaged.ts';
import type { RemoteControl } from '../ipc/control-client.ts';
import { writeHostInfo } from '../ipc/host-info.ts';
import { createControl } from '../ipc/server/dispatch.ts';
import { listenOnSocket } from '../ipc/server/listen.ts';
import { serveControl } from '../ipc/server/serve-control.ts';
import { prepareStateFolder } from '../ipc/state-folder.ts';
import { toFailure } from '../platform/errors.ts';
import { guardAgainstHungMounts } from '../platform/hung-mounts.ts';
import { version } from '../platform/version.ts';
import { cacheOwnModules } from './cache-own-modules.ts';
import { Calls } from './calls.ts';
import { Connections } from './connections.ts';
import { serviceHandlers } from './control/service-handlers.ts';
import { storeHandlers } from './control/store-handlers.ts';
import { elect, type StateLock } from './election.ts';
import { tuneV8 } from './tune-v8.ts';
import type { Desktop } from './wiring/desktop.ts';
import { openServices, openStore } from './wiring/services.ts';

/** Each call checks too. */
const stateCheckMs = 5000;

type StopReason = ControlInput<'stop'>['reason'];

export interface Host {
  stateFolder: string;
  control: Control;
  events: HostEvents;
  /** Resolves once the host has finished its writes and let go of the state folder. */
  stopped: Promise<StopReason>;
}

/** Becomes the host of a state folder, or returns a connection to the host that keeps it. */
export async function becomeHost(
  folder: string,
  desktop?: Desktop,
): Promise<{ host: Host } | { remote: RemoteControl }> {
  const stateFolder = prepareStateFolder(folder);
  const mode = desktop ? 'desktop' : 'headless';
  const election = await elect(stateFolder, mode);
  if ('remote' in election) return election;
  try {
    return { host: await serve(stateFolder, mode, election.lock, desktop) };
  } catch (error) {
    const reason = toFailure(error).message;
    try {
      writeHostInfo(stateFolder, { state: 'failed', at: Date.now(), reason });
    } finally {
      election.lock.release();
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
  tuneV8();
  guardAgainstHungMounts();
  cacheOwnModules(import.meta.dirname);
  const store = openStore(stateFolder, desktop);
  const services = await openServices(store);
  services.jobs
    .resumeSandboxes()
    .catch((error: unknown) => console.error('Cannot resume the sandboxes:', error));
  const closeServices = (): Promise<void> => services.close().finally(() => store.database.close());
  const stopRequest = Promise.withResolvers<StopReason>();
  // Whoever deletes the state folder means its approvals to go, and could no longer find this host.
  function hasLostState(): boolean {
    if (lock.isIntact()) return false;
    stopRequest.resolve('stopped');
    return true;
  }
  const watch = setInterval(hasLostState, stateCheckMs).unref();
  const calls = new Calls(services, hasLostState);
  const connections = new Connections(services, calls);
  const control = createControl({
    ...storeHandlers(store),
    ...serviceHandlers(services),
    status: () => ({
      running: true,
      pid: process.pid,
      mode,
      version,
      paused: services.pause.isOn,
      busy: calls.isBusy,
      runningJobs: services.jobs.running.length,
      connections: connections.list(),
      requests: services.requests.list(),
      problems: listDamage(stateFolder),
    }),
    show: ({ view }) => desktop?.show(view),
    stop: ({ reason }) => stopRequest.resolve(reason),
  });
  const server = await listenOnSocket(stateFolder, (socket, preamble) =>
    preamble.kind === 'control'
      ? serveControl(socket, control)
      : connections.accept(socket, preamble),
  );
  try {
    writeHostInfo(stateFolder, { state: 'listening', version, mode, ...server.contact });
  } catch (error) {
    // Nobody could find this host, and its socket would keep it alive.
    server.stopListening();
    await closeServices();
    throw error;
  }

  async function stop(reason: StopReason): Promise<StopReason> {
    try {
      clearInterval(watch);
      server.stopListening();
      await calls.drain();
      await connections.close();
      if (hasLostState())
        await services.jobs.killAll(services.jobs.running, 'the loss of the state folder');
      await closeServices();
      // Bridges read this when their connection ends, to learn whether to wait or to stay away.
      if (!hasLostState()) writeHostInfo(stateFolder, { state: reason, at: Date.now() });
    } catch (error) {
      console.error('Deckhand did not stop cleanly:', error);
    }
    lock.release();
    server.closeConnections();
    return reason;
  }
  return {
    stateFolder,
    control,
    events: services.events,
    stopped: stopRequest.promise.then(stop),
  };
}
