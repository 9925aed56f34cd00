import type { ServerSummary } from '../../contract/control/projects.ts';
import type { Access } from '../access/access.ts';
import type { Caller } from '../access/caller.ts';
import type { Pause } from '../access/pause.ts';
import { Failure, toFailure } from '../failure.ts';
import type { Environment } from '../process/environment.ts';
import type { PreferenceStore } from '../store/preferences.ts';
import { waitAtMost } from '../wait.ts';
import { Catalog } from './catalog.ts';
import type { ClientLine } from './client-line.ts';
import type { FailedServers } from './failed-servers.ts';
import type { ManifestFile } from './manifest/manifest-file.ts';
import { MountedServer } from './mounted-server.ts';
import { prefixOf } from './names.ts';
import { type Candidate, findHold, type Hold, type Launch, planLaunch } from './plan-server.ts';
import type { StdioParts } from './session/stdio-link.ts';
import type { TrustStore } from './trust-store.ts';

const refreshLimitMs = 1000;
const paused: Hold = { state: 'blocked', problem: 'Deckhand is paused.' };

export interface MountParts extends StdioParts {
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
  status: MountedServer | Hold;
}

/** One connection's servers. `reconcile` makes them match the manifests and the person's answers. */
export class Mounts {
  readonly caller: Caller;
  readonly client: ClientLine;
  readonly catalog = new Catalog();
  /** Resolves when the servers that are worth waiting for have started, or the wait is over. */
  readonly opened: Promise<void>;
  readonly #sources: Sources;
  readonly #parts: MountParts;
  readonly #stopping = new Map<string, Promise<void>>();
  #slots = new Map<string, Slot>();
  #environment: Environment | Failure | undefined;
  #isOpen = false;
  #isClosed = false;

  constructor(caller: Caller, client: ClientLine, sources: Sources, parts: MountParts) {
    this.caller = caller;
    this.client = client;
    this.#sources = sources;
    this.#parts = parts;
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

  /** The folders whose level keeps a trusted server from running. */
  get lacking(): string[] {
    return [...this.#slots.values()].flatMap(({ status }) =>
      'launch' in status ? [] : (status.lacking ?? []),
    );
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
      tools: names.get(name)?.map(([tool]) => tool) ?? [],
      stderr: 'log' in status ? status.log.text : '',
    }));
  }

  /** Resolves when the catalog is as fresh as a bounded wait can make it. */
  async ready(wantedTool?: string): Promise<void> {
    await this.opened;
    await this.#awaitStarts(wantedTool);
    const refreshing = this.servers.flatMap(({ tools }) => tools.refreshing ?? []);
    if (refreshing.length > 0) await waitAtMost(Promise.all(refreshing), refreshLimitMs);
  }

  /** Whatever must end has been told to by the time that this returns its promise. */
  async reconcile(): Promise<void> {
    if (!this.#apply()) return;
    this.#environment = await this.#parts.launcher.environmentFor(this.caller).catch(toFailure);
    this.#apply();
  }

  async restart(name: string): Promise<void> {
    const slot = this.#slots.get(name);
    if (!slot) throw new Failure('not_found', `That connection has no server "${name}".`);
    const { status } = slot;
    if (!('launch' in status)) throw new Failure('unavailable', status.problem ?? 'It is off.');
    this.#slots.delete(name);
    this.#stop(status);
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
    const { failedServers, preferences } = this.#parts;
    const starting = (): MountedServer[] =>
      this.#isClosed ? [] : this.servers.filter(({ state }) => state === 'starting');
    const awaited = starting().filter(
      ({ name, launch }) => wantedTool.startsWith(prefixOf(name)) || !failedServers.has(launch.key),
    );
    if (awaited.length === 0) return;
    const limitMs = preferences.values.serverWaitSeconds * 1000;
    await waitAtMost(Promise.all(awaited.map(({ tried }) => tried)), limitMs);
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
  #plan(candidate: Candidate): Launch | Hold | undefined {
    const { trust, access, launcher } = this.#parts;
    const environment = this.#environment;
    try {
      const hold = findHold(candidate, trust);
      if (hold || !environment) return hold;
      if (environment instanceof Failure) throw environment;
      const sandboxProblem = launcher.sandbox.lastProblem;
      return planLaunch(candidate, { caller: this.caller, access, environment, sandboxProblem });
    } catch (error) {
      return { state: 'failed', problem: toFailure(error).message };
    }
  }

  #start(name: string, plan: Launch | Hold | undefined): MountedServer | Hold {
    if (!plan) return { state: 'starting', problem: null };
    if ('state' in plan) return plan;
    if (this.#parts.pause.isOn) return paused;
    const onChange = ({ state, failedStarts }: MountedServer): void => {
      if (this.#isClosed) return;
      if (state !== 'starting') this.#parts.failedServers.set(plan.key, failedStarts > 0);
      this.#publish();
    };
    const parts = { ...this.#parts, client: this.client, onChange };
    return new MountedServer(name, plan, parts, this.#stopping.get(name));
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
    this.#parts.onChange();
  }
}
