import {
  Client,
  ProtocolError,
  type CallToolRequestParams,
  type ClientCapabilities,
  type Implementation,
  type JSONRPCMessage,
  type McpSubscription,
  type Tool,
  type Transport,
} from '@modelcontextprotocol/client';
import { z } from 'zod';
import { Failure, toFailure } from '../../platform/errors.ts';
import { textField, type Message, type Params, type Reply } from '../json-rpc.ts';
import type { PeerHandlers } from '../peer.ts';
import { forOlderClient } from './older-client.ts';
import type { ServerTransport } from './transport.ts';

const revision = '2026-07-28';
const probeTimeoutMs = 30_000;
const noTimeoutMs = 2 ** 31 - 1;
const relistenMs = 2000;
const anyResult = z.looseObject({});
const inputMethods = {
  elicitation: 'elicitation/create',
  sampling: 'sampling/createMessage',
  roots: 'roots/list',
} as const;

/** Talks to a server of the stateless revision through the SDK, for a client that has had a handshake. */
export class StatelessSession {
  readonly #client: Client;
  readonly #link: Transport;
  readonly #handlers: Omit<PeerHandlers, 'send'>;
  readonly #clientRevision: string;
  readonly #uris = new Set<string>();
  #tools = new Map<string, Tool>();
  #subscription: McpSubscription | undefined;
  #logLevel: unknown;
  #isClosed = false;

  constructor(
    transport: ServerTransport,
    initializeParams: Params,
    handlers: Omit<PeerHandlers, 'send'>,
  ) {
    const { tasks: _tasks, ...capabilities } = initializeParams[
      'capabilities'
    ] as ClientCapabilities;
    this.#handlers = handlers;
    this.#clientRevision = String(initializeParams['protocolVersion']);
    this.#client = new Client(initializeParams['clientInfo'] as Implementation, {
      capabilities,
      versionNegotiation: { mode: { pin: revision }, probe: { timeoutMs: probeTimeoutMs } },
      listMaxPages: 1000,
    });
    for (const [capability, method] of Object.entries(inputMethods)) {
      if (!(capability in capabilities)) continue;
      this.#client.setRequestHandler(method, async ({ params }, { mcpReq }) => {
        const reply = await handlers.onRequest?.(method, params, mcpReq.signal);
        if (reply?.error) throw new ProtocolError(reply.error.code, reply.error.message);
        return reply?.result as never;
      });
    }
    this.#link = {
      // By these two the SDK tells stdio from HTTP.
      ...(transport.kind === 'stdio' && { pid: null, stderr: null }),
      hasPerRequestStream: transport.kind === 'http',
      start: async () => undefined,
      close: async () => undefined,
      setProtocolVersion: (version) => transport.setProtocolVersion?.(version),
      send: (message, options) =>
        Promise.try(() => transport.send(message as Message, options)).catch((error: Failure) => {
          throw error.code === 'bad_reply' ? error.cause : error;
        }),
    };
  }

  /** Throws if the server does not speak this revision. */
  async open(): Promise<{ capabilities: Params; instructions: string | undefined }> {
    await this.#client.connect(this.#link).catch((error: Error) => {
      throw error.cause instanceof Failure ? error.cause : error;
    });
    void this.#listen().catch(() => undefined);
    return {
      capabilities: { ...this.#client.getServerCapabilities() },
      instructions: this.#client.getInstructions(),
    };
  }

  take(message: Message): void {
    const { id, method, params } = message;
    const isForClient = id === undefined && method && !/\/(cancelled|acknowledged)$/.test(method);
    if (isForClient) this.#handlers.onNotification(method, params);
    else this.#link.onmessage?.(message as JSONRPCMessage);
  }

  async request(method: string, params: Params = {}, signal: AbortSignal): Promise<Reply> {
    try {
      return {
        result: forOlderClient(
          method,
          await this.#ask(method, params, signal),
          this.#clientRevision,
        ),
      };
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ProtocolError)) throw toFailure(error);
      const { code, message, data } = error;
      return { error: { code, message, ...(data !== undefined && { data }) } };
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#link.onclose?.();
  }

  async #ask(
    method: string,
    { task: _task, ...given }: Params,
    signal: AbortSignal,
  ): Promise<Params> {
    const options = { signal, timeout: noTimeoutMs };
    const level = this.#logLevel
      ? {
          _meta: {
            ...(given['_meta'] as Params),
            'io.modelcontextprotocol/logLevel': this.#logLevel,
          },
        }
      : {};
    const params = { ...given, ...level };
    switch (method) {
      case 'tools/list': {
        const { tools } = await this.#client.listTools(undefined, {
          ...options,
          cacheMode: 'bypass',
        });
        // Checking a result against its schema is the client's business.
        this.#tools = new Map(tools.map(({ outputSchema: _schema, ...tool }) => [tool.name, tool]));
        return { tools };
      }
      case 'tools/call':
        return this.#client.callTool(params as CallToolRequestParams, {
          ...options,
          toolDefinition: this.#tools.get(textField(params, 'name')),
        });
      case 'logging/setLevel':
        this.#logLevel = given['level'];
        return {};
      case 'resources/subscribe':
      case 'resources/unsubscribe':
        this.#uris[method === 'resources/subscribe' ? 'add' : 'delete'](textField(params, 'uri'));
        await this.#listen();
        return {};
      default:
        return this.#client.request({ method, params }, anyResult, options);
    }
  }

  /** One stream brings all changes, so a new subscription replaces it. */
  async #listen(): Promise<void> {
    const { tools, prompts, resources } = this.#client.getServerCapabilities() ?? {};
    const filter = {
      ...(tools?.listChanged && { toolsListChanged: true }),
      ...(prompts?.listChanged && { promptsListChanged: true }),
      ...(resources?.listChanged && { resourcesListChanged: true }),
      ...(this.#uris.size > 0 && { resourceSubscriptions: [...this.#uris] }),
    };
    const subscription =
      Object.keys(filter).length > 0 && !this.#isClosed
        ? await this.#client.listen(filter)
        : undefined;
    void this.#subscription?.close();
    this.#subscription = subscription;
    void subscription?.closed.then(() => {
      if (this.#subscription === subscription)
        setTimeout(() => void this.#listen().catch(() => undefined), relistenMs).unref();
    });
  }
}
