import path from 'node:path';
import { commandLevel } from '../../contract/access.ts';
import { trustEffect } from '../../contract/control/server-lines.ts';
import type { ManifestEntrySummary, ServerSummary } from '../../contract/control/projects.ts';
import type { ClientChannel } from '../../mcp/client-channel.ts';
import { Failure } from '../../platform/errors.ts';
import { expandHome } from '../../platform/home-path.ts';
import { isInside } from '../../platform/paths.ts';
import type { Caller } from '../access/caller.ts';
import type { HostEvents } from '../access/events.ts';
import type { FolderRequests } from '../access/folder-requests.ts';
import type { GrantStore } from '../access/grant-store.ts';
import type { Question, Requests } from '../access/requests.ts';
import { scopeOfProject, type ServerName } from './credentials/server-name.ts';
import { ManifestFile } from './manifest/manifest-file.ts';
import { Mounts, type MountDependencies, type Sources } from './mounts.ts';
import { summarizeEntry } from './summarize-entry.ts';
import type { Verdict } from './trust-store.ts';

const manifestPollMs = 500;
const logNoticeMs = 1000;

export interface ProjectDependencies extends Omit<MountDependencies, 'onChange' | 'onLog'> {
  stateFolder: string;
  events: HostEvents;
  grants: GrantStore;
  folderRequests: FolderRequests;
  requests: Requests;
}

type ShownEntry = Pick<ManifestEntrySummary, 'name' | 'hash'>;

/** Every connection's servers, kept in step with the manifests, the roots and the user's trust. */
export class Projects {
  readonly deps: ProjectDependencies;
  readonly connected = new Set<Mounts>();
  readonly #closing = new Set<Promise<void>>();
  /** By project, and under null the user's. */
  readonly #manifests = new Map<string | null, ManifestFile>();
  #watch: NodeJS.Timeout | undefined;
  #logNotice: NodeJS.Timeout | undefined;

  constructor(deps: ProjectDependencies) {
    this.deps = deps;
    deps.events.on('pause', () => void this.reconcile());
    let approved = deps.grants.folders;
    deps.events.on('roots', () => {
      const before = approved;
      approved = deps.grants.folders;
      this.#forgetRevoked(before, approved);
      void this.reconcile();
    });
  }

  mount(caller: Caller, client: ClientChannel): Mounts {
    const sources = scopesOf(caller).map((project) => ({
      project,
      manifest: this.manifestOf(project),
    }));
    const mounts = this.mountUnlisted(caller, client, sources);
    this.connected.add(mounts);
    this.#askForTrust();
    void mounts.opened.then(() => this.#askForLevel(mounts));
    // File events miss a folder that does not exist yet, a symlink's target and network drives.
    this.#watch ??= setInterval(() => this.#refreshManifests(), manifestPollMs).unref();
    return mounts;
  }

  /** Servers that nobody but the caller knows of, or keeps in step. */
  mountUnlisted(caller: Caller, client: ClientChannel, sources: Sources): Mounts {
    return new Mounts(caller, client, sources, {
      ...this.deps,
      onChange: () => this.deps.events.emit('projects'),
      onLog: () => this.#noticeLog(),
    });
  }

  unmount(mounts: Mounts): void {
    this.connected.delete(mounts);
    if (this.connected.size === 0) {
      clearInterval(this.#watch);
      this.#watch = undefined;
    }
    const closing = mounts.close().finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
    this.deps.requests.closeSettled();
    this.deps.events.emit('projects');
  }

  /** The connections that have this very server. */
  usersOf({ project, name }: ServerName): Mounts[] {
    return [...this.connected].filter((mounts) => {
      const slot = mounts.slot(name);
      return slot && scopeOfProject(slot.project) === scopeOfProject(project);
    });
  }

  /** As it is on the disk now. */
  manifestOf(project: string | null): ManifestFile {
    const { stateFolder, preferences } = this.deps;
    const locate = (): string =>
      project
        ? path.resolve(project, expandHome(preferences.values.configPath))
        : path.join(stateFolder, 'mcp.json');
    const known = this.#manifests.get(project);
    const manifest = known ?? new ManifestFile(locate);
    this.#manifests.set(project, manifest);
    const hasChanged = known?.refresh();
    // A file that is missing may be in the middle of a save, or on a disk that is not mounted.
    if (project && (!known || hasChanged) && manifest.exists && !manifest.error)
      this.deps.trust.forgetAllBut(
        project,
        manifest.entries.map(({ name }) => name),
      );
    if (hasChanged) void this.reconcile({ mayAsk: true });
    return manifest;
  }

  /** `mayAsk`: a level that is lacking is asked for. Not so just after the user lowered it. */
  async reconcile({ mayAsk = false } = {}): Promise<void> {
    this.deps.events.emit('projects');
    this.#askForTrust();
    await Promise.all(Array.from(this.connected, (mounts) => mounts.reconcile()));
    if (mayAsk) for (const mounts of this.connected) void this.#askForLevel(mounts);
  }

  async close(): Promise<void> {
    for (const mounts of this.connected) this.unmount(mounts);
    await Promise.all(this.#closing);
    clearTimeout(this.#logNotice);
  }

  #refreshManifests(): void {
    const inUse = new Set([...this.connected].flatMap(({ caller }) => scopesOf(caller)));
    for (const project of inUse) this.manifestOf(project);
  }

  /** Records the user's answer to the version of an entry that they were shown. */
  answer(project: string, { name, hash }: ShownEntry, verdict: Verdict): Promise<void> {
    const entry = this.manifestOf(project).entry(name);
    if (entry.hash !== hash)
      throw new Failure('changed_meanwhile', `"${name}" changed since it was shown. Look again.`);
    if (entry.problem && verdict === 'trusted')
      throw new Failure('invalid_manifest', entry.problem);
    this.deps.trust.record(project, entry, verdict);
    return this.reconcile({ mayAsk: verdict === 'trusted' });
  }

  /** Keeps one request open for each connected project's entry that has no answer. */
  #askForTrust(): void {
    const { requests, trust } = this.deps;
    const waiting = (project: string): ManifestEntrySummary[] => {
      if (!this.connected.values().some(({ caller }) => caller.project === project)) return [];
      return (this.#manifests.get(project)?.entries ?? [])
        .map((entry) => summarizeEntry(entry, trust.trustStatus(project, entry)))
        .filter(
          (it) =>
            it.enabled &&
            !it.problem &&
            !this.deps.memory.switchedOff({ project, name: it.name }).includes('') &&
            (it.trust === 'new' || it.trust === 'changed'),
        );
    };
    requests.closeSettled();
    for (const { caller } of this.connected) {
      const { project, client } = caller;
      if (!project) continue;
      for (const entry of waiting(project)) {
        const purpose = `mount the server ${entry.name}`;
        const question: Question = {
          key: JSON.stringify(['server', project, entry.name, entry.hash]),
          details: { kind: 'server', client, scope: project, purpose, project, entry },
          plan: () => ({
            effects: [trustEffect(entry)],
            warnings: [],
            apply: () => this.answer(project, entry, 'trusted'),
          }),
          refuse: () => this.answer(project, entry, 'refused'),
          isSettled: () =>
            !waiting(project).some(({ name, hash }) => name === entry.name && hash === entry.hash),
        };
        requests.raise(question, { lasting: true });
      }
    }
  }

  /** Only for the project itself: a manifest does not get to ask for other folders. */
  async #askForLevel(mounts: Mounts): Promise<void> {
    const { caller } = mounts;
    const { project: folder, workingFolder: filePath, namedFolders } = caller;
    const findBlocked = (): ServerSummary | undefined =>
      mounts.summarize().find(({ missingGrant }) => missingGrant?.folder === folder);
    if (!folder || !findBlocked()) return;
    const level = await this.deps.launcher.sandbox.availability.levelToAsk();
    // Its servers' problems now have to say why there is no sandbox.
    if (level !== commandLevel) await mounts.reconcile();

    const blocked = this.connected.has(mounts) && findBlocked();
    if (!blocked) return;
    if (namedFolders.length > 0 && !namedFolders.some((named) => isInside(named, folder))) return;
    const purpose = `start the server ${blocked.name}`;
    this.deps.folderRequests.raise({ caller, folder, level, purpose, filePath });
  }

  /** An HTTP server needs no level, so only losing its trust makes a revocation end it. */
  #forgetRevoked(before: string[], after: string[]): void {
    const { trust } = this.deps;
    for (const project of trust.projects()) {
      const holdsProject = (root: string): boolean => isInside(root, project);
      if (before.some(holdsProject) && !after.some(holdsProject)) trust.forgetAddresses(project);
    }
  }

  #noticeLog(): void {
    this.#logNotice ??= setTimeout(() => {
      this.#logNotice = undefined;
      this.deps.events.emit('projects');
    }, logNoticeMs).unref();
  }
}

/** Whose manifests apply to a connection: the user's, and then its project's. */
function scopesOf({ project }: Caller): (string | null)[] {
  return project ? [null, project] : [null];
}
