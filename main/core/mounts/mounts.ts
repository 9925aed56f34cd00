import type { ServerSummary } from '../../contract/control/projects.ts';
import type { ClientChannel } from '../../mcp/client-channel.ts';
import { waitAtMost } from '../../platform/async.ts';
import { Failure, toFailure } from '../../platform/errors.ts';
import type { Access } from '../access/access.ts';
import type { Caller } from '../access/caller.ts';
import type { Pause } from '../access/pause.ts';
import type { Environment } from '../exec/process/environment.ts';
import type { PreferenceStore } from '../store/preferences.ts';
import { Catalog } from './catalog.ts';
import type { ServerSecrets } from './credentials/server-secrets.ts';
import type { ManifestFile } from './manifest/manifest-file.ts';
import { MountedServer, type ServerDependencies } from './mounted-server.ts';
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

export interface MountDependencies extends Omit<ServerDependencies, 'client' | 'onChange'> {
  secrets: ServerSecrets;
  access: Access;
  pause: Pause;
  trust: TrustStore;
  preferences: PreferenceStore;
  onChange(): void;
}

/** The manifests that apply to a connection, the one that wins last. */
export type Sources = {
  project: string | null;
  manifest: Pick<ManifestFile, 'entries' | 'error'>;
}[];

interface Slot extends Candidate {
  status: MountedServer | Unmounted;
}

/** One connection's servers. `reconcile` makes them match the manifests and the user's answers. */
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
    return (
      this.errors.length > 0 ||
      [...this.#slots.values()].some(({ status }) => status.state !== 'off')
    );
  }

  slot(name: string): Slot | undefined {
    return this.#slots.get(name);
  }

  summarize(): ServerSummary[] {
    const names = Map.groupBy(this.catalog.tools, ([, route]) => route.server);
    return Array.from(this.#slots, ([name, { project, status }]) => {
      const [server, unmounted] = 'launch' in status ? [status, undefined] : [undefined, status];
      return {
        name,
        origin: project === null ? 'user' : 'project',
        state: status.state,
        since: server?.since ?? null,
        problem: status.problem,
        missingGrant: unmounted?.missingGrant ?? null,
        missingSecrets: unmounted?.missingSecrets ?? [],
        tools: names.get(name)?.map(([tool]) => tool) ?? [],
        ownTools: server?.lists.tools.map((tool) => tool.name) ?? [],
        stderr: server?.log.text ?? '',
      };
    });
  }

  /** Resolves when the catalog is as fresh as a bounded wait can make it. */
  async ready(wantedTool?: string): Promise<void> {
    await this.opened;
    await this.#awaitStarts(wantedTool);
    const refreshing = this.servers.flatMap(({ lists }) => lists.refreshing ?? []);
    if (refreshing.length > 0) await waitAtMost(Promise.all(refreshing), refreshTimeoutMs);
  }

  /** Whatever must end has been told to by the time that this returns its promise. */
  async reconcile(): Promise<void> {
    if (!this.#apply()) return;
    this.#environment = await this.#deps.launcher.environmentFor(this.caller).catch(toFailure);
    this.#apply();
  }

  /** With the profile as it is now, and at once, even if it would wait for its first use. */
  async restart(name: string): Promise<void> {
    const status = this.#slots.get(name)?.status;
    this.#environment = undefined;
    this.#deps.launcher.forgetEnvironment(this.caller);
    if (status && 'launch' in status) {
      this.#slots.delete(name);
      this.#stop(status);
    }
    await this.reconcile();
    this.servers.find((server) => server.name === name)?.wake();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#remember();
    for (const server of this.servers) this.#stop(server);
    await Promise.all(this.#stopping.values());
  }

  /** So that a failure is still shown once its client has gone. */
  #remember(): void {
    for (const summary of this.summarize()) {
      const slot = this.#slots.get(summary.name);
      if (slot && 'launch' in slot.status && summary.state !== 'starting')
        this.#deps.memory.noteSeen(slot.status.launch, slot.entry.hash, summary);
    }
  }

  async #open(): Promise<void> {
    await this.reconcile();
    await this.#awaitStarts();
    this.#isOpen = true;
  }

  /** A server that failed or was late last time is waited for only by a call that is meant for it. */
  async #awaitStarts(wantedTool = ''): Promise<void> {
    const { memory, preferences } = this.#deps;
    const starting = (): MountedServer[] =>
      this.#isClosed ? [] : this.servers.filter(({ state }) => state === 'starting');
    const awaited = starting().filter(
      ({ name, launch }) => wantedTool.startsWith(prefixOf(name)) || !memory.hasFailed(launch.key),
    );
    if (awaited.length === 0) return;
    const timeoutMs = preferences.values.serverWaitSeconds * 1000;
    await waitAtMost(Promise.all(awaited.map(({ tried }) => tried)), timeoutMs);
    for (const late of starting())
      if (awaited.includes(late)) memory.setFailed(late.launch.key, true);
  }

  /** True if a server waits for the environment, which only connections that have one pay for. */
  #apply(): boolean {
    if (this.#isClosed) return false;
    const candidates = new Map(
      this.#sources
        .flatMap(({ project, manifest }) => manifest.entries.map((entry) => ({ entry, project })))
        .filter((candidate, _, all) => !this.#yieldsToUser(candidate, all))
        .map((candidate) => [candidate.entry.name, candidate]),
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

  /** Refusing a project's entry must not cost the user their own of that name. */
  #yieldsToUser({ entry, project }: Candidate, all: Candidate[]): boolean {
    const isShadowing =
      project !== null &&
      all.some((each) => each.project === null && each.entry.name === entry.name);
    return isShadowing && this.#deps.trust.trustStatus(project, entry).trust === 'refused';
  }

  /** What cannot be checked does not run. */
  #plan(candidate: Candidate): ServerLaunch | Unmounted | undefined {
    const environment = this.#environment;
    try {
      const reason = findUnmountedReason(candidate, this.#deps);
      if (reason) return reason;
      if (this.#deps.pause.isOn) return paused;
      if (environment instanceof Failure) throw environment;
      return planLaunch(candidate, { ...this.#deps, caller: this.caller, environment });
    } catch (error) {
      return { state: 'failed', problem: toFailure(error).message };
    }
  }

  #start(name: string, plan: ServerLaunch | Unmounted | undefined): MountedServer | Unmounted {
    if (!plan) return { state: 'starting', problem: null };
    if ('state' in plan) return plan;
    const onChange = ({ state, failedStarts }: MountedServer): void => {
      if (this.#isClosed) return;
      if (state !== 'starting')
        this.#deps.memory.setFailed(plan.key, failedStarts > 0 && state !== 'needs_sign_in');
      this.#publish();
    };
    const deps = { ...this.#deps, client: this.client, onChange };
    return new MountedServer(plan, deps, this.#stopping.get(name));
  }

  /** A successor waits for its predecessor, so the last promise of a name stands for them all. */
  #stop(server: MountedServer): void {
    this.#stopping.set(server.name, server.stop());
  }

  #publish(): void {
    const changed = this.catalog.update(this.servers, this.isConfigured, ({ launch }) =>
      this.#deps.memory.switchedOff(launch),
    );
    // Until then the client's lists are still waiting, and will have it all.
    if (this.#isOpen)
      for (const kind of changed) this.client.notify(`notifications/${kind}/list_changed`);
    this.#deps.onChange();
  }
}
