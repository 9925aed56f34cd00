import type { ServerStatus } from '../../contract/control/projects.ts';
import { Mutex } from '../../platform/async.ts';
import { Failure, toFailure } from '../../platform/errors.ts';
import type { ServerName } from './credentials/server-name.ts';
import { extractSecrets, secretPrefix } from './manifest/extract-secrets.ts';
import type { Definition } from './manifest/foreign-entry.ts';
import { toEntry, type ManifestEntry } from './manifest/parse-manifest.ts';
import {
  removeBackups,
  rewriteManifest,
  setEntry,
  setSwitch,
} from './manifest/rewrite-manifest.ts';
import { referencesOf } from './manifest/variables.ts';
import { findUnmountedReason } from './plan-server.ts';
import type { Projects } from './projects.ts';
import { statusOf } from './server-status.ts';
import { tryServer } from './try-server.ts';

/** The user has yet to do their part, which says nothing against the entry. */
const waitingStates: ServerStatus['state'][] = ['needs_sign_in', 'needs_secret'];

/** The user's changes to manifests, one at a time. */
export class ServerEditor {
  readonly #projects: Projects;
  readonly #mutex = new Mutex();

  constructor(projects: Projects) {
    this.#projects = projects;
  }

  /** What the user adds is trusted. Returns the names of the secrets that its tokens became. */
  add(project: string | null, given: [name: string, definition: Definition][]): Promise<string[]> {
    const { trust, secrets } = this.#projects.deps;
    return this.#mutex.run(async () => {
      const { path: manifest, error, entries } = this.#projects.manifestOf(project);
      if (error) throw new Failure('invalid_manifest', error.message);
      const added = given.map(([name, definition]) => {
        if (entries.some((entry) => entry.name === name))
          throw new Failure('exists', `${manifest} has a server "${name}" already.`);
        const extracted = extractSecrets(name, definition);
        const entry = toEntry(name, extracted.definition);
        if (entry.problem)
          throw new Failure(
            'invalid_manifest',
            entry.problem.replace(/^The entry at [^:]*/, `The entry "${name}"`),
          );
        return { ...extracted, entry };
      });
      const moved = added.flatMap((each) => [...each.secrets]);
      for (const [name, value] of moved) await secrets.set(project, name, value);
      await this.#rewrite(
        project,
        (text) =>
          added.reduce(
            (edited, { entry, definition }) => setEntry(edited, entry.name, definition),
            text,
          ),
        () => {
          if (project) for (const { entry } of added) trust.record(project, entry, 'trusted');
        },
      );
      return moved.map(([name]) => name);
    });
  }

  /** With its trust, its sign-in, its backups, and the secrets that no other entry uses. */
  remove(server: ServerName): Promise<void> {
    const { project, name } = server;
    const { trust, secrets, signIns, memory, stateFolder } = this.#projects.deps;
    return this.#mutex.run(async () => {
      const manifest = this.#projects.manifestOf(project);
      const secretsOf = ({ config }: ManifestEntry): string[] =>
        config ? referencesOf(config).secrets : [];
      const own = secretsOf(manifest.entry(name));
      await this.#rewrite(project, (text) => setEntry(text, name, undefined));
      if (project) trust.forget(project, name);
      memory.forget(server);
      await signIns.forget(server);
      await removeBackups(manifest.path, stateFolder);
      // Projects may use a secret that is for all, unless it was made for this very entry.
      const isOwn = (secret: string): boolean =>
        secrets.find(project, secret)?.scope === (project ?? '') &&
        (project !== null || secret.startsWith(secretPrefix(name)));
      for (const secret of own.filter(
        (each) => isOwn(each) && !manifest.entries.flatMap(secretsOf).includes(each),
      ))
        await secrets.remove(project, secret);
      await this.#projects.reconcile();
    });
  }

  /** A manifest never says that a server is on which could not be mounted. */
  switch(server: ServerName, enabled: boolean): Promise<void> {
    const { project, name } = server;
    const projects = this.#projects;
    return this.#mutex.run(async () => {
      const entry = projects.manifestOf(project).entry(name);
      if (enabled) projects.deps.memory.setOff(server, '', false);
      if (entry.enabled === enabled) return projects.reconcile();
      const problem = findUnmountedReason(
        { project, entry: { ...entry, enabled } },
        projects.deps,
      )?.problem;
      if (problem) throw stillOff(name, problem);

      const restore = await this.#rewrite(project, (text) => setSwitch(text, name, enabled));
      const cause = enabled ? await tryServer(projects, server) : undefined;
      if (
        cause === undefined ||
        waitingStates.includes(statusOf(projects, project, { ...entry, enabled }).state)
      )
        return;
      await restore().catch((error: unknown) => {
        throw new Failure(
          'mount_failed',
          `"${name}" did not mount. ${cause} It is still switched on: ${toFailure(error).message}`,
        );
      });
      await this.#reload(project);
      throw stillOff(name, cause);
    });
  }

  async #rewrite(
    project: string | null,
    edit: (text: string) => string,
    onWritten?: () => void,
  ): Promise<() => Promise<void>> {
    const restore = await rewriteManifest(
      this.#projects.manifestOf(project).path,
      edit,
      this.#projects.deps.stateFolder,
    );
    onWritten?.();
    await this.#reload(project);
    return restore;
  }

  #reload(project: string | null): Promise<void> {
    this.#projects.manifestOf(project);
    return this.#projects.reconcile();
  }
}

function stillOff(name: string, cause: string): Failure {
  return new Failure('mount_failed', `"${name}" cannot be mounted, so it stays off. ${cause}`);
}
