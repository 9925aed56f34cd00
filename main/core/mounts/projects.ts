import path from 'node:path';
import { withHome } from '../../base/with-home.ts';
import { commandLevel } from '../../contract/access.ts';
import { type Caller, scopeOf } from '../access/caller.ts';
import { isInside } from '../access/paths.ts';
import type { Requests } from '../access/requests.ts';
import type { RootStore } from '../access/root-store.ts';
import type { Changes } from '../changes.ts';
import type { ClientLine } from './client-line.ts';
import { ManifestFile } from './manifest/manifest-file.ts';
import { type MountParts, Mounts, type Sources } from './mounts.ts';

const lookEveryMs = 500;
const logNoticeMs = 1000;

export interface ProjectParts extends Omit<MountParts, 'onChange' | 'onLog'> {
  stateFolder: string;
  changes: Changes;
  roots: RootStore;
  requests: Requests;
}

/** Every connection's servers, kept in step with the manifests, the roots and the person's trust. */
export class Projects {
  readonly parts: ProjectParts;
  readonly connected = new Set<Mounts>();
  readonly #closing = new Set<Promise<void>>();
  /** By project, and under null the user's. */
  readonly #manifests = new Map<string | null, ManifestFile>();
  #watch: NodeJS.Timeout | undefined;
  #logNotice: NodeJS.Timeout | undefined;

  constructor(parts: ProjectParts) {
    this.parts = parts;
    parts.changes.on('pause', () => void this.reconcile());
    let approved = parts.roots.all.map((root) => root.path);
    parts.changes.on('roots', () => {
      const before = approved;
      approved = parts.roots.all.map((root) => root.path);
      this.#forgetRevoked(before, approved);
      void this.reconcile();
    });
  }

  mount(caller: Caller, client: ClientLine): Mounts {
    const sources = scopesOf(caller).map((project) => ({
      project,
      manifest: this.manifestOf(project),
    }));
    const mounts = this.mountApart(caller, client, sources);
    this.connected.add(mounts);
    void mounts.opened.then(() => this.#askForLevel(mounts));
    // File events miss a folder that does not exist yet, a symlink's target and network drives.
    this.#watch ??= setInterval(() => this.#look(), lookEveryMs).unref();
    return mounts;
  }

  /** Servers that nobody but the caller knows of, or keeps in step. */
  mountApart(caller: Caller, client: ClientLine, sources: Sources): Mounts {
    return new Mounts(caller, client, sources, {
      ...this.parts,
      onChange: () => this.parts.changes.emit('projects'),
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
    this.parts.changes.emit('projects');
  }

  /** As it is on the disk now. */
  manifestOf(project: string | null): ManifestFile {
    const { stateFolder, preferences } = this.parts;
    const locate = (): string =>
      project
        ? path.resolve(project, withHome(preferences.values.configPath))
        : path.join(stateFolder, 'mcp.json');
    const known = this.#manifests.get(project);
    if (known?.refresh()) void this.reconcile({ mayAsk: true });
    const manifest = known ?? new ManifestFile(locate);
    this.#manifests.set(project, manifest);
    return manifest;
  }

  /** `mayAsk`: a level that is lacking is asked for. Not so just after the person lowered it. */
  async reconcile({ mayAsk = false } = {}): Promise<void> {
    this.parts.changes.emit('projects');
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
    if (mounts.lacking.length === 0) return;
    const { access, roots, requests, launcher } = this.parts;
    const level = await launcher.sandbox.levelToAsk();
    // Its servers' problems now have to say why there is no sandbox.
    if (level !== commandLevel) await mounts.reconcile();
    const { caller } = mounts;
    const { project: folder, workingFolder, namedFolders, client } = caller;
    if (!folder || !this.connected.has(mounts) || !mounts.lacking.includes(folder)) return;
    if (namedFolders.length > 0 && !namedFolders.some((named) => isInside(named, folder))) return;
    const wish = { folder, level, scope: scopeOf(caller), client };
    if (roots.isRefused(wish)) return;
    void requests.raise(wish, () => access.holds(caller, workingFolder, commandLevel));
  }

  /** An HTTP server needs no level, so only losing its trust makes a revocation end it. */
  #forgetRevoked(before: string[], after: string[]): void {
    const { trust } = this.parts;
    for (const project of trust.projects()) {
      const holds = (root: string): boolean => isInside(root, project);
      if (before.some(holds) && !after.some(holds)) trust.forgetAddresses(project);
    }
  }

  #noticeLog(): void {
    this.#logNotice ??= setTimeout(() => {
      this.#logNotice = undefined;
      this.parts.changes.emit('projects');
    }, logNoticeMs).unref();
  }
}

/** Whose manifests apply to a connection: the user's, and then its project's. */
function scopesOf({ project }: Caller): (string | null)[] {
  return project ? [null, project] : [null];
}
