import { hash } from 'node:crypto';
import type { ServerState } from '../../contract/control/projects.ts';
import type { ClientChannel } from '../../mcp/client-channel.ts';
import { SignInNeeded } from '../../mcp/client/http-address.ts';
import type { ListKind } from '../../mcp/client/listings.ts';
import { Session } from '../../mcp/client/session.ts';
import type { Params, Reply } from '../../mcp/json-rpc.ts';
import { waitAtMost } from '../../platform/async.ts';
import { Failure, toFailure } from '../../platform/errors.ts';
import type { CredentialStore } from './credentials/credential-store.ts';
import { openTransport, type TransportDependencies } from './open-transport.ts';
import { signInAdvice, type ServerLaunch } from './plan-server.ts';
import { listTimeoutMs, ServerLists } from './server-lists.ts';
import { ServerLog } from './server-log.ts';
import type { ServerMemory } from './server-memory.ts';
import { ServerTraffic } from './server-traffic.ts';

/** Long enough for `npx` or `docker` to fetch the server first. */
const startTimeoutMs = 120_000;
export const restartTimeoutMs = 30_000;
const firstPauseMs = 250;
const maxPauseMs = 30_000;
const steadyAfterMs = 10_000;
const maxFailedStarts = 5;

/** No further try would go any better. */
const lastingCodes = ['missing_variable', 'invalid_manifest'];

export interface ServerDependencies extends TransportDependencies {
  client: ClientChannel;
  memory: ServerMemory;
  credentials: CredentialStore;
  /** Its state or its tools changed. */
  onChange(server: MountedServer): void;
  onLog(): void;
}

/** One server for one connection. Once it has been started, it is kept running until it is stopped. */
export class MountedServer {
  readonly name: string;
  readonly launch: ServerLaunch;
  readonly traffic: ServerTraffic;
  readonly lists: ServerLists;
  readonly log: ServerLog;
  /** Resolves when the first start has succeeded or failed. */
  readonly tried: Promise<unknown>;
  /** When it came into its state. */
  since = Date.now();
  /** In a row. */
  failedStarts = 0;
  /** Set while it runs. */
  session: Session | undefined;
  /** Set while it wants the user to sign in. */
  refusal: SignInNeeded | undefined;
  readonly #deps: ServerDependencies;
  readonly #listsKey: string;
  readonly #lived: Promise<void>;
  #state: ServerState = 'starting';
  #problem: string | null = null;
  #current: Session | undefined;
  #nextStart = Promise.withResolvers<Session | undefined>();
  #wanted = Promise.withResolvers<void>();
  #isStopped = false;

  /** `after`: its predecessor's end, because the two may need the same port or lock. */
  constructor(launch: ServerLaunch, deps: ServerDependencies, after?: Promise<void>) {
    const { client, memory, credentials } = deps;
    const { capabilities, protocolVersion, clientInfo } = client.initializeParams;
    this.name = launch.name;
    this.launch = launch;
    this.#deps = deps;
    // A server may offer each kind of client something else.
    this.#listsKey = hash(
      'sha256',
      JSON.stringify([
        launch.listsKey,
        capabilities,
        protocolVersion,
        (clientInfo as Params)['name'],
      ]),
    );
    const remembered = memory.listsOf(this.#listsKey);
    if (remembered && launch.isProgram && !memory.hasFailed(launch.key)) this.#state = 'idle';
    this.log = new ServerLog(() => deps.onLog(), credentials.redact);
    this.lists = new ServerLists(remembered, this.log, (kind) =>
      this.#onListChange(kind, remembered !== undefined),
    );
    this.traffic = new ServerTraffic(client, () => this.lists.refreshTools());
    this.tried = this.#nextStart.promise;
    this.#lived = this.#live(after);
  }

  get state(): ServerState {
    return this.refusal ? 'needs_sign_in' : this.#state;
  }

  get problem(): string | null {
    const problem = this.refusal?.message ?? this.#problem;
    return problem && this.#deps.credentials.redact(problem);
  }

  /** Starts one that is idle, and cuts a back-off short. */
  wake(): void {
    if (this.#state === 'idle') [this.#state, this.since] = ['starting', Date.now()];
    this.#wanted.resolve();
  }

  async request(method: string, params: Params | undefined, signal: AbortSignal): Promise<Reply> {
    for (let isFirst = true; ; isFirst = false) {
      const session = this.session ?? (await this.#awaitStart(signal));
      try {
        const reply = await session.request(method, params, signal);
        if (this.refusal && !this.refusal.challenge.isStepUp) this.#noteRefusal(undefined);
        this.#deps.credentials.redactReply(reply);
        return reply;
      } catch (error) {
        const failure = toFailure(error);
        if (failure instanceof SignInNeeded) {
          this.#noteRefusal(failure);
          throw this.unavailable();
        }
        // A server that does not know the session has run nothing, so this is no repeat.
        if (failure.code !== 'session_expired' || !isFirst) throw this.#unanswered(failure);
        session.end(failure);
      }
    }
  }

  /** Why a call cannot be made now. */
  unavailable(): Failure {
    if (this.refusal)
      return new Failure(
        'sign_in_required',
        `The server "${this.name}" did not run the call. ${this.problem} ${signInAdvice(this.launch)}`,
      );
    return new Failure(
      'unavailable',
      `The server "${this.name}" is not running. ${this.problem ?? 'It has not started.'}`,
    );
  }

  /** Resolves when its whole process tree is gone. */
  stop(): Promise<void> {
    this.#isStopped = true;
    this.#current?.end(new Failure('unavailable', 'It was unmounted.'));
    this.#wanted.resolve();
    return this.#lived;
  }

  async #live(after: Promise<void> | undefined): Promise<void> {
    if (this.#state === 'idle') {
      await this.#wanted.promise;
      this.#deps.onChange(this);
    }
    await after;
    for (
      let pauseMs = firstPauseMs;
      !this.#isStopped;
      pauseMs = Math.min(2 * pauseMs, maxPauseMs)
    ) {
      const began = performance.now();
      await this.#run();
      if (this.#state === 'failed') break;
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
      await session.open(
        (events) => openTransport(this.launch, this.#deps, events),
        this.#deps.client.initializeParams,
      );
      await this.lists.follow(session);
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
    this.refusal = undefined;
    this.traffic.resume(session);
    this.#become('running', null);
    this.#onListChange('tools', false);
    // So that the next client can list these too without starting it.
    for (const kind of this.launch.isProgram
      ? (['prompts', 'resources', 'resourceTemplates'] as const)
      : [])
      void this.lists.read(kind, AbortSignal.timeout(listTimeoutMs));
  }

  #onListChange(kind: ListKind, wasShown: boolean): void {
    if (this.#isStopped) return;
    this.#deps.memory.rememberLists(this.#listsKey, this.launch, this.lists.known);
    if (kind === 'tools') this.#deps.onChange(this);
    else if (wasShown)
      this.#deps.client.notify(
        `notifications/${kind === 'prompts' ? kind : 'resources'}/list_changed`,
      );
  }

  #noteRefusal(refusal: SignInNeeded | undefined): void {
    this.refusal = refusal;
    this.#deps.onChange(this);
  }

  #onEnd(cause: Failure): void {
    if (!this.session) this.failedStarts += 1;
    this.session = undefined;
    if (this.#isStopped) return;
    this.#wanted = Promise.withResolvers();
    // A program that cannot start stays broken, but an address may come back at any time.
    const givesUp =
      lastingCodes.includes(cause.code) ||
      (this.launch.isProgram && this.failedStarts >= maxFailedStarts);
    if (givesUp) this.lists.known = { info: {} };
    this.refusal = cause instanceof SignInNeeded ? cause : undefined;
    this.log.note(cause.message);
    this.#become(givesUp ? 'failed' : 'restarting', cause.message);
  }

  #become(state: ServerState, problem: string | null): void {
    [this.#state, this.#problem, this.since] = [state, problem, Date.now()];
    this.#nextStart.resolve(this.session);
    this.#nextStart = Promise.withResolvers();
    this.#deps.onChange(this);
  }

  async #awaitStart(signal: AbortSignal): Promise<Session> {
    const timeoutMs = this.#state === 'idle' ? startTimeoutMs : restartTimeoutMs;
    this.wake();
    const session = await waitAtMost(this.#nextStart.promise, timeoutMs, signal);
    if (session) return session;
    throw this.unavailable();
  }

  #unanswered({ code, message }: Failure): Failure {
    const text = `The server "${this.name}" did not answer. ${message} The call was not repeated, and may have taken effect.`;
    return new Failure(
      code === 'bad_reply' ? 'unavailable' : code,
      this.#deps.credentials.redact(text),
    );
  }
}
