import path from 'node:path';
import { commandLevel } from '../../contract/access.ts';
import type { ClientChannel } from '../../mcp/client-channel.ts';
import { expandHome } from '../../platform/home-path.ts';
import { isInside } from '../../platform/paths.ts';
import { scopeOf, type Caller } from '../access/caller.ts';
import type { HostEvents } from '../access/events.ts';
import type { Requests } from '../access/requests.ts';
import type { RootStore } from '../access/root-store.ts';
import { ManifestFile } from './manifest/manifest-file.ts';
import { Mounts, type MountDependencies, type Sources } from './mounts.ts';

const manifestPollMs = 500;
const logNoticeMs = 1000;

export interface ProjectDependencies extends Omit<MountDependencies, 'onChange' | 'onLog'> {
  stateFolder: string;
  events: HostEvents;
  roots: RootStore;
  requests: Requests;
}

/** Every connection's servers, kept in step with the manifests, the roots and the person's trust. */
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
    let approved = deps.roots.all.map((root) => root.path);
    deps.events.on('roots', () => {
      const before = approved;
      approved = deps.roots.all.map((root) => root.path);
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
    void mounts.opened.then(() => this.#askForLevel(mounts));
    // File events miss a folder that does not exist yet, a symlink's target and network drives.
    this.#watch ??= setInterval(() => this.#look(), manifestPollMs).unref();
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
    this.deps.events.emit('projects');
  }

  /** As it is on the disk now. */
  manifestOf(project: string | null): ManifestFile {
    const { stateFolder, preferences } = this.deps;
    const locate = (): string =>
      project
        ? path.resolve(project, expandHome(preferences.values.configPath))
        : path.join(stateFolder, 'mcp.json');
    const known = this.#manifests.get(project);
    if (known?.refresh()) void this.reconcile({ mayAsk: true });
    const manifest = known ?? new ManifestFile(locate);
    this.#manifests.set(project, manifest);
    return manifest;
  }

  /** `mayAsk`: a level that is lacking is asked for. Not so just after the person lowered it. */
  async reconcile({ mayAsk = false } = {}): Promise<void> {
    this.deps.events.emit('projects');
    await Promise.all(Array.from(this.connected, (mounts) => mounts.reconcile()));
    if (mayAsk) for (const mounts of this.connected) void this.#askForLevel(mounts);
  }

  async close(): Promise<void> {
    for (const mounts of this.connected) this.unmount(mounts);
    await Promise.all(this.#closing);
    clearTimeout(this.#logNotice);
  }

  #look(): void {
    const inUse = new Set([...this.connected].flatMap(({ caller }) => scopesOf(caller)));
    for (const project of inUse) this.manifestOf(project);
  }

  /** Only for the project itself: a manifest does not get to ask for other folders. */
  async #askForLevel(mounts: Mounts): Promise<void> {
    if (mounts.needsCommandLevel.length === 0) return;
    const { access, roots, requests, launcher } = this.deps;
    const level = await launcher.sandbox.levelToAsk();
    // Its servers' problems now have to say why there is no sandbox.
    if (level !== commandLevel) await mounts.reconcile();
    const { caller } = mounts;
    const { project: folder, workingFolder, namedFolders, client } = caller;
    if (!folder || !this.connected.has(mounts) || !mounts.needsCommandLevel.includes(folder))
      return;
    if (namedFolders.length > 0 && !namedFolders.some((named) => isInside(named, folder))) return;
    const request = { folder, level, scope: scopeOf(caller), client };
    if (roots.isRefused(request)) return;
    void requests.raise(request, () => access.hasLevel(caller, workingFolder, commandLevel));
  }

  /** An HTTP server needs no level, so only losing its trust makes a revocation end it. */
  #forgetRevoked(before: string[], after: string[]): void {
    const { trust } = this.deps;
    for (const project of trust.projects()) {
      const hasLevel = (root: string): boolean => isInside(root, project);
      if (before.some(hasLevel) && !after.some(hasLevel)) trust.forgetAddresses(project);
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
