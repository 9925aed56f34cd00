import { Failure } from '../../platform/errors.ts';
import { scopeOf } from '../access/caller.ts';
import type { Requests } from '../access/requests.ts';
import { serverKey, type ServerName } from './credentials/server-name.ts';
import type { MountedServer } from './mounted-server.ts';
import { findUnmountedReason, planLaunch, signInAdvice } from './plan-server.ts';
import type { Projects } from './projects.ts';
import { trialCaller, tryServer } from './try-server.ts';

/** Asks the user to sign in to the servers that want it, and reconnects them afterwards. */
export class SignInRequests {
  readonly #projects: Projects;
  readonly #requests: Requests;
  readonly #openBrowser: ((url: string) => Promise<void>) | undefined;
  /** Not asked about again until the user signs in, or the host restarts. */
  readonly #declined = new Set<string>();
  readonly #latest = new Map<string, Promise<void>>();

  constructor(projects: Projects, openBrowser: ((url: string) => Promise<void>) | undefined) {
    this.#projects = projects;
    this.#requests = projects.deps.requests;
    this.#openBrowser = openBrowser;
    projects.deps.events.on('projects', () => this.#ask());
  }

  /** Gives the address to open. `environment` is used if no client has the server. */
  async begin(
    server: ServerName,
    environment: Record<string, string> | undefined,
    opensBrowser: boolean,
  ): Promise<string> {
    const { deps } = this.#projects;
    const { project, name } = server;
    const candidate = {
      project,
      entry: { ...this.#projects.manifestOf(project).entry(name), enabled: true },
    };
    const refused = this.#refused(server);
    const trial = trialCaller(project);
    const caller = { ...trial, environment: environment ?? trial.environment };
    const launch =
      refused?.launch ??
      findUnmountedReason(candidate, deps) ??
      planLaunch(candidate, { ...deps, caller, environment: undefined });
    if (launch && 'state' in launch)
      throw new Failure(
        'unavailable',
        `${launch.problem ?? 'It is off.'} ${launch.advice ?? ''}`.trim(),
      );
    const address = await launch?.destination();
    if (!address || !('url' in address))
      throw new Failure(
        'unsupported',
        `"${name}" is a program, and only a remote server has a sign-in.`,
      );

    const { url, done } = await deps.signIns.begin(server, address, refused?.refusal?.challenge);
    const reconnected = done.then(() => this.#reconnect(server));
    reconnected.catch(() => undefined);
    this.#latest.set(serverKey(server), reconnected);
    if (opensBrowser) await this.#openBrowser?.(url);
    return url;
  }

  /** Resolves once the sign-in that was last begun is complete. `address` is where the browser ended. */
  async finish(server: ServerName, address: string | undefined): Promise<void> {
    if (address !== undefined) {
      const query = URL.parse(address.trim())?.searchParams ?? new URLSearchParams();
      await this.#projects.deps.signIns.openFor(server).complete(query);
    }
    await (this.#latest.get(serverKey(server)) ?? this.#projects.deps.signIns.openFor(server).done);
  }

  async signOut(server: ServerName): Promise<void> {
    await this.#projects.deps.signIns.forget(server);
    await Promise.all(this.#projects.usersOf(server).map((mounts) => mounts.restart(server.name)));
    this.#projects.deps.events.emit('projects');
  }

  async #reconnect(server: ServerName): Promise<void> {
    this.#declined.delete(serverKey(server));
    await tryServer(this.#projects, server, { restart: true });
  }

  #refused(server: ServerName): MountedServer | undefined {
    return this.#projects
      .usersOf(server)
      .flatMap(({ servers }) => servers)
      .find(({ name, refusal }) => refusal && name === server.name);
  }

  #ask(): void {
    for (const { caller, servers } of this.#projects.connected) {
      for (const { launch } of servers.filter(({ refusal }) => refusal)) {
        const { project, name } = launch;
        const key = serverKey(launch);
        if (this.#declined.has(key)) continue;
        const apply = async (): Promise<void> => {
          if (!this.#openBrowser) throw new Failure('unsupported', signInAdvice(launch));
          await this.begin(launch, undefined, true);
        };
        this.#requests.raise(
          {
            key: `sign-in ${key}`,
            details: {
              kind: 'sign-in',
              project,
              server: name,
              client: caller.client,
              scope: scopeOf(caller),
              purpose: `use the server ${name}`,
            },
            plan: () => ({
              effects: ['Your browser opens, for you to sign in.'],
              warnings: [],
              apply,
            }),
            refuse: () => void this.#declined.add(key),
            isSettled: () => !this.#refused(launch),
          },
          { lasting: true },
        );
      }
    }
    if (this.#requests.list().some(({ kind }) => kind === 'sign-in')) this.#requests.closeSettled();
  }
}
