import type { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import {
  errorReply,
  failureReply,
  isRequest,
  rpcCodes,
  type Message,
  type MessageId,
} from '../mcp/json-rpc.ts';
import { maxReplyBytes } from '../mcp/parse-messages.ts';
import { splitRawLines } from '../platform/lines.ts';
import { HostStopped } from './find-host.ts';
import { Handshake } from './handshake.ts';

/** How the host begins most replies. Their id is all that matters here, so the rest is not parsed. */
const usualResult = /^\{"jsonrpc":"2\.0","id":(\d+),"result":/;
const usualStartBytes = 64;
const outcomeUnknown =
  'Deckhand went away during this call, so its outcome is unknown. A batch with an idempotency_key is safe to resend; check before repeating anything else.';

interface OpenRequest {
  method: string;
  line: string;
  timesSent: number;
}

/** Passes lines between the client and the host, and hides the host's restarts from the client. */
export class Relay {
  readonly #input: Readable;
  readonly #output: Writable;
  readonly #findHost: (isFirst: boolean) => Promise<Socket>;
  readonly #open = new Map<MessageId, OpenRequest>();
  readonly #handshake = new Handshake();
  #socket: Socket | undefined;
  #isConnecting = false;
  #wasConnected = false;
  #onIdle: (() => void) | undefined;

  constructor(input: Readable, output: Writable, findHost: (isFirst: boolean) => Promise<Socket>) {
    this.#input = input;
    this.#output = output;
    this.#findHost = findHost;
    output.on('drain', () => {
      this.#socket?.resume();
      if (!this.#socket?.writableNeedDrain) input.resume();
    });
  }

  fromClient(message: Message, line: string): void {
    this.#handshake.record(message);
    if (!isRequest(message)) return this.#notify(message, line);
    // A newer client's probe must not start a host.
    if (message.method === 'server/discover') {
      return this.reply(errorReply(message.id, rpcCodes.methodNotFound, 'Method not found'));
    }
    const request = { method: message.method, line, timesSent: 0 };
    this.#open.set(message.id, request);
    if (this.#socket) this.#send(request);
    else void this.#connect();
  }

  reply(message: Message): void {
    this.#toClient(`${JSON.stringify(message)}\n`);
    // The host's back-pressure does not cover what the bridge answers by itself.
    if (this.#output.writableNeedDrain) this.#input.pause();
  }

  whenIdle(callback: () => void): void {
    this.#onIdle = callback;
    if (this.#open.size === 0) callback();
  }

  #notify(message: Message, line: string): void {
    this.#toHost(line);
    if (message.method === 'notifications/cancelled') {
      this.#close(message.params?.['requestId'] as MessageId);
    }
  }

  #fromHost(line: Buffer): void {
    const id = usualResult.exec(line.toString('latin1', 0, usualStartBytes))?.[1];
    const message: Message = id ? { id: Number(id) } : (JSON.parse(String(line)) as Message);
    const notices = this.#handshake.takeReply(message);
    if (notices) return notices.forEach((notice) => this.reply(notice));
    this.#toClient(line);
    if (message.method === undefined) this.#close(message.id as MessageId);
  }

  async #connect(): Promise<void> {
    if (this.#isConnecting) return;
    this.#isConnecting = true;
    try {
      this.#attach(await this.#findHost(!this.#wasConnected));
    } catch (error) {
      const code = error instanceof HostStopped ? 'stopped' : 'unavailable';
      this.#fail(() => true, code, (error as Error).message);
    } finally {
      this.#isConnecting = false;
    }
  }

  #attach(socket: Socket): void {
    this.#socket = socket;
    this.#wasConnected = true;
    const onLine = (line: Buffer): void => this.#fromHost(line);
    socket.on('data', splitRawLines(maxReplyBytes, { onLine, onOversize: () => socket.destroy() }));
    socket.on('drain', () => this.#input.resume());
    socket.once('close', () => this.#detach());

    const waiting = [...this.#open.values()];
    const opening = waiting.find((request) => request.method === 'initialize');
    if (opening) this.#send(opening);
    for (const message of this.#handshake.replay(!opening)) this.#toHost(JSON.stringify(message));
    for (const request of waiting) if (request !== opening) this.#send(request);
  }

  #detach(): void {
    this.#socket = undefined;
    this.#input.resume();
    // A request without side effects is retried once. More tries could crash one host after
    // another.
    const isLost = ({ method, timesSent }: OpenRequest): boolean =>
      timesSent > 1 || !/^(initialize|ping|.*\/list)$/.test(method);
    this.#fail(isLost, 'outcome_unknown', outcomeUnknown);
    if (!this.#onIdle && (this.#handshake.isDone || this.#open.size > 0)) void this.#connect();
  }

  #fail(applies: (request: OpenRequest) => boolean, code: string, text: string): void {
    for (const [id, request] of this.#open) {
      if (!applies(request)) continue;
      this.reply(failureReply(id, request.method, code, text));
      this.#close(id);
    }
  }

  #close(id: MessageId): void {
    this.#open.delete(id);
    if (this.#open.size === 0) this.#onIdle?.();
  }

  #send(request: OpenRequest): void {
    request.timesSent += 1;
    this.#toHost(request.line);
  }

  #toHost(line: string): void {
    if (this.#socket?.write(`${line}\n`) === false) this.#input.pause();
  }

  #toClient(endedLine: Buffer | string): void {
    if (!this.#output.write(endedLine)) this.#socket?.pause();
  }
}
