import type { ServerSummary } from '../../contract/control/projects.ts';
import type { ClientChannel } from '../../mcp/client-channel.ts';
import { waitAtMost } from '../../platform/async.ts';
import { Failure, toFailure } from '../../platform/errors.ts';
import type { Access } from '../access/access.ts';
import type { Caller } from '../access/caller.ts';
import type { Pause } from '../access/pause.ts';
import type { Launcher } from '../exec/launcher.ts';
import type { Environment } from '../exec/process/environment.ts';
import type { PreferenceStore } from '../store/preferences.ts';
import { Catalog } from './catalog.ts';
import type { FailedServers } from './failed-servers.ts';
import type { ManifestFile } from './manifest/manifest-file.ts';
import { MountedServer } from './mounted-server.ts';
import { prefixOf } from './names.ts';
import {
  findUnmountedReason,
  planLaunch,
  type Candidate,
  type ServerLaunch,
  type Unmounted,
} from './plan-server.ts';
import type { TrustStore } from './trust-store.ts';

const refreshTimeoutMs = 1000;
const paused: Unmounted = { state: 'blocked', problem: 'Deckhand is paused.' };

export interface MountDependencies {
  launcher: Launcher;
  access: Access;
  pause: Pause;
  trust: TrustStore;
  failedServers: FailedServers;
  preferences: PreferenceStore;
  onChange(): void;
  onLog(): void;
}

/** The manifests that apply to a connection, the one that wins last. */
export type Sources = {
  project: string | null;
  manifest: Pick<ManifestFile, 'entries' | 'error'>;
}[];

interface Slot extends Candidate {
  status: MountedServer | Unmounted;
}

/** One connection's servers. `reconcile` makes them match the manifests and the person's answers. */
export class Mounts {
  readonly caller: Caller;
  readonly client: ClientChannel;
  readonly catalog = new Catalog();
  /** Resolves when the servers that are worth waiting for have started, or the wait is over. */
  readonly opened: Promise<void>;
  readonly #sources: Sources;
  readonly #deps: MountDependencies;
  readonly #stopping = new Map<string, Promise<void>>();
  #slots = new Map<string, Slot>();
  #environment: Environment | Failure | undefined;
  #isOpen = false;
  #isClosed = false;

  constructor(caller: Caller, client: ClientChannel, sources: Sources, deps: MountDependencies) {
    this.caller = caller;
    this.client = client;
    this.#sources = sources;
    this.#deps = deps;
    this.opened = this.#open();
  }

  get servers(): MountedServer[] {
    return [...this.#slots.values()].flatMap(({ status }) => ('launch' in status ? status : []));
  }

  get errors(): string[] {
    return this.#sources.flatMap(({ manifest }) => manifest.error?.message ?? []);
  }

  /** Whether there is anything to tell a client about. */
  get isConfigured(): boolean {
    return this.errors.length > 0 || [...this.#slots.values()].some(({ entry }) => entry.enabled);
  }

  slot(name: string): Slot | undefined {
    return this.#slots.get(name);
  }

  summarize(): ServerSummary[] {
    const names = Map.groupBy(this.catalog.tools, ([, route]) => route.server);
    return Array.from(this.#slots, ([name, { project, status }]) => ({
      name,
      origin: project === null ? 'user' : 'project',
      state: status.state,
      problem: status.problem,
      missingGrant: ('launch' in status ? null : status.missingGrant) ?? null,
      tools: names.get(name)?.map(([tool]) => tool) ?? [],
      stderr: 'log' in status ? status.log.text : '',
    }));
  }

  /** Resolves when the catalog is as fresh as a bounded wait can make it. */
  async ready(wantedTool?: string): Promise<void> {
    await this.opened;
    await this.#awaitStarts(wantedTool);
    const refreshing = this.servers.flatMap(({ tools }) => tools.refreshing ?? []);
    if (refreshing.length > 0) await waitAtMost(Promise.all(refreshing), refreshTimeoutMs);
  }

  /** Whatever must end has been told to by the time that this returns its promise. */
  async reconcile(): Promise<void> {
    if (!this.#apply()) return;
    this.#environment = await this.#deps.launcher.environmentFor(this.caller).catch(toFailure);
    this.#apply();
  }

  async restart(name: string): Promise<void> {
    const slot = this.#slots.get(name);
    if (!slot) throw new Failure('not_found', `That connection has no server "${name}".`);
    const { status } = slot;
    if (!('launch' in status)) throw new Failure('unavailable', status.problem ?? 'It is off.');
    this.#slots.delete(name);
    this.#stop(status);
    this.#environment = await this.#deps.launcher
      .environmentFor(this.caller, true)
      .catch(toFailure);
    await this.reconcile();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const server of this.servers) this.#stop(server);
    await Promise.all(this.#stopping.values());
  }

  async #open(): Promise<void> {
    await this.reconcile();
    await this.#awaitStarts();
    this.#isOpen = true;
  }

  /** A server that failed or was late last time is waited for only by a call that is meant for it. */
  async #awaitStarts(wantedTool = ''): Promise<void> {
    const { failedServers, preferences } = this.#deps;
    const starting = (): MountedServer[] =>
      this.#isClosed ? [] : this.servers.filter(({ state }) => state === 'starting');
    const awaited = starting().filter(
      ({ name, launch }) => wantedTool.startsWith(prefixOf(name)) || !failedServers.has(launch.key),
    );
    if (awaited.length === 0) return;
    const timeoutMs = preferences.values.serverWaitSeconds * 1000;
    await waitAtMost(Promise.all(awaited.map(({ tried }) => tried)), timeoutMs);
    for (const late of starting())
      if (awaited.includes(late)) failedServers.set(late.launch.key, true);
  }

  /** True if a server waits for the environment, which only connections that have one pay for. */
  #apply(): boolean {
    if (this.#isClosed) return false;
    const candidates = new Map(
      this.#sources.flatMap(({ project, manifest }) =>
        manifest.entries.map((entry) => [entry.name, { entry, project }] as const),
      ),
    );
    const plans = new Map(Array.from(candidates, ([name, each]) => [name, this.#plan(each)]));
    const kept = new Map<string, MountedServer>();
    for (const server of this.servers) {
      const plan = plans.get(server.name);
      if (plan && 'key' in plan && plan.key === server.launch.key) kept.set(server.name, server);
      else this.#stop(server);
    }
    this.#slots = new Map(
      Array.from(candidates, ([name, candidate]) => [
        name,
        { ...candidate, status: kept.get(name) ?? this.#start(name, plans.get(name)) },
      ]),
    );
    this.#publish();
    return [...plans.values()].includes(undefined);
  }

  /** What cannot be checked does not run. */
  #plan(candidate: Candidate): ServerLaunch | Unmounted | undefined {
    const { trust, access, launcher } = this.#deps;
    const environment = this.#environment;
    try {
      const reason = findUnmountedReason(candidate, trust);
      if (reason) return reason;
      if (this.#deps.pause.isOn) return paused;
      if (!environment) return undefined;
      if (environment instanceof Failure) throw environment;
      const sandboxProblem = launcher.sandbox.availability.lastProblem;
      return planLaunch(candidate, { caller: this.caller, access, environment, sandboxProblem });
    } catch (error) {
      return { state: 'failed', problem: toFailure(error).message };
    }
  }

  #start(name: string, plan: ServerLaunch | Unmounted | undefined): MountedServer | Unmounted {
    if (!plan) return { state: 'starting', problem: null };
    if ('state' in plan) return plan;
    const onChange = ({ state, failedStarts }: MountedServer): void => {
      if (this.#isClosed) return;
      if (state !== 'starting') this.#deps.failedServers.set(plan.key, failedStarts > 0);
      this.#publish();
    };
    const deps = { ...this.#deps, client: this.client, onChange };
    return new MountedServer(name, plan, deps, this.#stopping.get(name));
  }

  /** A successor waits for its predecessor, so the last promise of a name stands for them all. */
  #stop(server: MountedServer): void {
    this.#stopping.set(server.name, server.stop());
  }

  #publish(): void {
    const changed = this.catalog.update(this.servers, this.isConfigured);
    // Until then the client's lists are still waiting, and will have it all.
    if (this.#isOpen)
      for (const kind of changed) this.client.notify(`notifications/${kind}/list_changed`);
    this.#deps.onChange();
  }
}
