import type { ServerState } from '../../contract/control/projects.ts';
import type { ClientChannel } from '../../mcp/client-channel.ts';
import type { Listing, ListKind } from '../../mcp/client/listings.ts';
import { Session } from '../../mcp/client/session.ts';
import type { Params, Reply } from '../../mcp/json-rpc.ts';
import { waitAtMost } from '../../platform/async.ts';
import { Failure, toFailure } from '../../platform/errors.ts';
import type { Launcher } from '../exec/launcher.ts';
import { openTransport } from './open-transport.ts';
import type { ServerLaunch } from './plan-server.ts';
import { ServerLog } from './server-log.ts';
import { ServerTraffic } from './server-traffic.ts';
import { ToolList } from './tool-list.ts';

/** Long enough for `npx` or `docker` to fetch the server first. */
const startTimeoutMs = 120_000;
export const restartTimeoutMs = 30_000;
const firstPauseMs = 250;
const maxPauseMs = 30_000;
const steadyAfterMs = 10_000;
const maxFailedStarts = 5;

export interface ServerDependencies {
  launcher: Launcher;
  client: ClientChannel;
  /** Its state or its tools changed. */
  onChange(server: MountedServer): void;
  onLog(): void;
}

/** One server for one connection, kept running until it is stopped. */
export class MountedServer {
  readonly name: string;
  readonly launch: ServerLaunch;
  readonly traffic: ServerTraffic;
  readonly tools: ToolList;
  readonly log: ServerLog;
  /** Resolves when the first start has succeeded or failed. */
  readonly tried: Promise<unknown>;
  state: ServerState = 'starting';
  problem: string | null = null;
  /** In a row. */
  failedStarts = 0;
  /** Set while it runs. */
  session: Session | undefined;
  readonly #deps: ServerDependencies;
  readonly #lived: Promise<void>;
  #current: Session | undefined;
  #nextStart = Promise.withResolvers<Session | undefined>();
  #wanted = Promise.withResolvers<void>();
  #isStopped = false;

  /** `after`: its predecessor's end, because the two may need the same port or lock. */
  constructor(name: string, launch: ServerLaunch, deps: ServerDependencies, after?: Promise<void>) {
    this.name = name;
    this.launch = launch;
    this.#deps = deps;
    this.log = new ServerLog(() => deps.onLog());
    this.tools = new ToolList(this.log, () => deps.onChange(this));
    this.traffic = new ServerTraffic(deps.client, () => this.tools.refresh());
    this.tried = this.#nextStart.promise;
    this.#lived = this.#live(after);
  }

  async request(method: string, params: Params | undefined, signal: AbortSignal): Promise<Reply> {
    for (let isFirst = true; ; isFirst = false) {
      const session = this.session ?? (await this.#awaitRestart(signal));
      try {
        return await session.peer.request(method, params, signal);
      } catch (error) {
        const failure = toFailure(error);
        // A server that does not know the session has run nothing, so this is no repeat.
        if (failure.code !== 'session_expired' || !isFirst) throw this.#unanswered(failure);
        session.end(failure);
      }
    }
  }

  /** A server that cannot list in time has nothing to show, and does not hold up the others. */
  async list(kind: ListKind, signal: AbortSignal): Promise<Listing[]> {
    try {
      return (await this.session?.list(kind, signal)) ?? [];
    } catch (error) {
      this.log.note(`No ${kind} were listed. ${toFailure(error).message}`);
      return [];
    }
  }

  /** Resolves when its whole process tree is gone. */
  stop(): Promise<void> {
    this.#isStopped = true;
    this.#current?.end(new Failure('unavailable', 'It was unmounted.'));
    this.#wanted.resolve();
    return this.#lived;
  }

  async #live(after: Promise<void> | undefined): Promise<void> {
    await after;
    for (
      let pauseMs = firstPauseMs;
      !this.#isStopped;
      pauseMs = Math.min(2 * pauseMs, maxPauseMs)
    ) {
      const began = performance.now();
      await this.#run();
      if (this.state === 'failed') break;
      if (performance.now() - began > steadyAfterMs) pauseMs = firstPauseMs;
      await waitAtMost(this.#wanted.promise, pauseMs);
    }
    this.#nextStart.resolve(undefined);
  }

  async #run(): Promise<void> {
    const session = new Session({
      ...this.traffic.handlers,
      onLog: (text) => this.log.append(text),
      onEnd: (cause) => this.#onEnd(cause),
    });
    this.#current = session;
    const tooSlow = new Failure('unavailable', `It did not start in ${startTimeoutMs / 1000} s.`);
    const limit = setTimeout(() => session.end(tooSlow), startTimeoutMs);
    try {
      const { launcher, client } = this.#deps;
      await session.open(
        (events) => openTransport(this.launch.destination, launcher, events),
        client.initializeParams,
      );
      await this.tools.follow(session);
      session.signal.throwIfAborted();
      this.#onStart(session);
    } catch (error) {
      session.end(toFailure(error));
    }
    clearTimeout(limit);
    await session.finished();
  }

  #onStart(session: Session): void {
    this.session = session;
    this.failedStarts = 0;
    this.traffic.resume(session);
    this.#become('running', null);
  }

  #onEnd(cause: Failure): void {
    if (!this.session) this.failedStarts += 1;
    this.session = undefined;
    if (this.#isStopped) return;
    this.#wanted = Promise.withResolvers();
    // A program that cannot start stays broken, but an address may come back at any time.
    const givesUp = 'program' in this.launch.destination && this.failedStarts >= maxFailedStarts;
    if (givesUp) this.tools.listings = [];
    this.log.note(cause.message);
    this.#become(givesUp ? 'failed' : 'restarting', cause.message);
  }

  #become(state: ServerState, problem: string | null): void {
    this.state = state;
    this.problem = problem;
    this.#nextStart.resolve(this.session);
    this.#nextStart = Promise.withResolvers();
    this.#deps.onChange(this);
  }

  /** A call cuts the back-off short. */
  async #awaitRestart(signal: AbortSignal): Promise<Session> {
    this.#wanted.resolve();
    const session = await waitAtMost(this.#nextStart.promise, restartTimeoutMs, signal);
    if (session) return session;
    const why = this.problem ?? 'It has not started.';
    throw new Failure('unavailable', `The server "${this.name}" is not running. ${why}`);
  }

  #unanswered({ code, message }: Failure): Failure {
    const text = `The server "${this.name}" did not answer. ${message} The call was not repeated, and may have taken effect.`;
    return new Failure(code, text);
  }
}
