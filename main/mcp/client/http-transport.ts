import {
  extractWWWAuthenticateParams,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type JSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import { untilAborted, waitAtMost } from '../../platform/async.ts';
import { Failure } from '../../platform/errors.ts';
import { clipAround } from '../../platform/strings.ts';
import { isRequest, type Message } from '../json-rpc.ts';
import { ExactNumbers } from './exact-numbers.ts';
import { fetchFor, type Fetch } from './fetch.ts';
import { SignInNeeded, type HttpAddress, type Tokens } from './http-address.ts';
import type { SendOptions, ServerTransport, TransportEvents } from './transport.ts';

const shutdownTimeoutMs = 500;

/** Redirects are followed only within the origin, so the headers go nowhere but where was trusted. */
export class HttpTransport implements ServerTransport {
  kind: 'http' | 'sse' = 'http';
  readonly #address: HttpAddress;
  readonly #tokens: Tokens;
  readonly #events: TransportEvents;
  readonly #fetch: Fetch;
  readonly #numbers = new ExactNumbers();
  /** The requests that wait for a reply. */
  readonly #open = new Map<unknown, { answer(): void; cancel(): void }>();
  #inner: Transport | undefined;
  #refusal: SignInNeeded | undefined;

  constructor(address: HttpAddress, tokens: Tokens, events: TransportEvents) {
    for (const [name, value] of Object.entries(address.headers)) {
      // The error that `fetch` gives would quote the value.
      if (/^[\t -~\u0080-\u00FF]*$/.test(value.trim())) continue;
      throw new Failure('invalid_manifest', `The header ${name} has characters that HTTP forbids.`);
    }
    [this.#address, this.#tokens, this.#events] = [address, tokens, events];
    this.#fetch = fetchFor(address.environment);
  }

  async start(kind: 'http' | 'sse'): Promise<this> {
    await this.#inner?.close();
    const { signal } = this.#events;
    signal.throwIfAborted();
    const { url, headers } = this.#address;
    const options = { requestInit: { headers }, fetch: this.#authorizedFetch };
    // oxlint-disable-next-line typescript/no-deprecated -- some servers speak nothing else
    const Inner = kind === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
    const inner: Transport = new Inner(url, options);
    [this.kind, this.#inner] = [kind, inner];
    inner.onmessage = (message) => {
      if (!('method' in message)) this.#open.get(message.id)?.answer();
      this.#events.onMessage(this.#numbers.restore(message));
    };
    // The older transport's start waits for the server, and goes on waiting once it is closed.
    await untilAborted(inner.start(), signal).catch(async (error: unknown) => {
      await inner.close();
      throw this.#refusal ?? judge(error, false).failure;
    });
    // The older transport's session is its stream.
    inner.onerror = ({ message }) => {
      if (message.startsWith('SSE error'))
        this.#events.onLost(new Failure('unavailable', 'Its stream of events ended.'));
    };
    return this;
  }

  async fallBack(): Promise<void> {
    await this.start('sse');
  }

  /** For a request it settles with the reply. The SDK resumes a stream that is cut, if it can. */
  async send(message: Message, options: SendOptions = {}): Promise<void> {
    const hadSession = this.#inner?.sessionId !== undefined;
    if (message.method === 'notifications/cancelled')
      this.#open.get(message.params?.['requestId'])?.cancel();
    const controller = new AbortController();
    const { promise: isAnswered, resolve } = Promise.withResolvers<boolean>();
    const isAwaited = isRequest(message) && !options.onRequestStreamEnd;
    if (isAwaited) {
      const cancel = (): void => {
        controller.abort();
        resolve(true);
      };
      this.#open.set(message.id, { answer: () => resolve(true), cancel });
      options.requestSignal?.addEventListener('abort', cancel);
    }
    const watch = isAwaited && {
      requestSignal: controller.signal,
      onRequestStreamEnd: () => resolve(false),
    };
    try {
      await this.#inner?.send(message as JSONRPCMessage, { ...options, ...watch });
      if (isAwaited && !(await isAnswered))
        throw new Failure('unavailable', 'Its reply ended without an answer.');
    } catch (error) {
      const { failure, isLost } = judge(error, hadSession);
      // Later, so that this request learns its own fate before all others fail.
      if (isLost) setImmediate(() => this.#events.onLost(failure));
      throw failure;
    } finally {
      if (isAwaited) this.#open.delete(message.id);
    }
  }

  setProtocolVersion(version: string): void {
    this.#inner?.setProtocolVersion?.(version);
  }

  async close(): Promise<void> {
    const inner = this.#inner;
    if (inner instanceof StreamableHTTPClientTransport)
      await waitAtMost(
        inner.terminateSession().catch(() => undefined),
        shutdownTimeoutMs,
      );
    await inner?.close();
  }

  readonly #authorizedFetch: Fetch = async (url, init) => {
    for (let token = await this.#tokens.current(), isRetry = false; ; isRetry = true) {
      const headers = new Headers(init?.headers);
      if (token) headers.set('Authorization', `Bearer ${token}`);
      const response = await this.#fetch(url, { ...init, headers });
      const { scope, resourceMetadataUrl, error } = extractWWWAuthenticateParams(response);
      const isStepUp = response.status === 403 && error === 'insufficient_scope';
      if (response.status !== 401 && !isStepUp) return this.#numbers.protect(response);
      await response.body?.cancel();
      const challenge = { scope, resourceMetadataUrl, isStepUp };
      token = isRetry || isStepUp ? undefined : await this.#tokens.renew(token, challenge);
      if (!token) throw (this.#refusal = new SignInNeeded(challenge));
    }
  };
}

function judge(error: unknown, hadSession: boolean): { failure: Failure; isLost: boolean } {
  if (error instanceof Failure) return { failure: error, isLost: false };
  const { message, cause } = error as Error;
  if (error instanceof TypeError) {
    const { message: why, code } = (cause ?? error) as NodeJS.ErrnoException;
    return {
      failure: new Failure('unavailable', `It cannot be reached: ${why || code}.`),
      isLost: true,
    };
  }
  const status = error instanceof SdkHttpError ? error.status : undefined;
  if (hadSession && status === 404)
    return { failure: new Failure('session_expired', 'It forgot the session.'), isLost: true };
  const answer = status ? `with HTTP ${status}` : 'with something that is not MCP';
  return {
    failure: new Failure('bad_reply', `It answered ${answer}: ${clipAround(message, 0, 300)}`, {
      cause: error,
    }),
    // Many servers say 400 of a session that they do not know.
    isLost: hadSession && status === 400,
  };
}
