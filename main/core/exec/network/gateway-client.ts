import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import path from 'node:path';
import { waitAtMost } from '../../../platform/async.ts';
import { Failure } from '../../../platform/errors.ts';
import { startOwnScript } from '../../../platform/own-script.ts';
import { talkInJsonLines } from '../process/json-lines.ts';
import type { HostPattern } from './host-pattern.ts';
import type {
  Connection,
  GatewayCommand,
  GatewayEvent,
  GatewayInfo,
  GatewayStart,
  ListeningPort,
  UpstreamProxies,
} from './protocol.ts';

const timeoutMs = 20_000;

export interface GatewayHandlers {
  /** Resolves to why the connection is refused, if it is. */
  onAsk(connection: Connection): Promise<string | undefined>;
  onPorts(): void;
}

/** The host's side of one project's gateway. */
export class GatewayClient {
  readonly ready: Promise<GatewayInfo | undefined>;
  readonly closed: Promise<undefined>;
  forwarded: ListeningPort[] = [];
  readonly #socket: Socket;
  readonly #send: (command: GatewayCommand) => void;
  readonly #configuring = new Map<number, () => void>();
  #lastId = 0;

  private constructor(address: string, handlers: GatewayHandlers) {
    const ready = Promise.withResolvers<GatewayInfo>();
    this.#socket = connect(address);
    this.closed = new Promise((resolve) => this.#socket.once('close', () => resolve(undefined)));
    this.ready = waitAtMost(Promise.race([ready.promise, this.closed]), timeoutMs);
    this.#send = talkInJsonLines(this.#socket, (event: GatewayEvent) => {
      if (event.type === 'ready') ready.resolve(event.info);
      else if (event.type === 'configured') this.#configuring.get(event.id)?.();
      else if (event.type === 'ask')
        void handlers
          .onAsk(event.connection)
          .catch((error: Error) => error.message)
          .then((refusal) => this.#send({ type: 'answer', id: event.id, refusal }));
      else if (event.type === 'ports') {
        this.forwarded = event.forwarded;
        handlers.onPorts();
      }
    });
  }

  /** Joins the gateway that runs for this folder, as one does while a job lives, or else starts one. */
  static async open(
    script: string,
    folder: string,
    handlers: GatewayHandlers,
  ): Promise<GatewayClient> {
    const addressFile = path.join(folder, 'gateway');
    const known = readFileSync(addressFile, { encoding: 'utf8', flag: 'a+' });
    const running = known === '' ? undefined : new GatewayClient(known, handlers);
    if (running && (await running.ready)) return running;
    running?.close();

    const child = startOwnScript(
      script,
      {
        engineFlags: ['--max-semi-space-size=4'],
        cwd: '/',
        stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
        detached: true,
      },
      [folder],
    );
    child.unref();
    try {
      const answered = Promise.race([once(child, 'message'), once(child, 'exit').then(() => [])]);
      const [start = { problem: 'its process did not start' }] = ((await waitAtMost(
        answered,
        timeoutMs,
      )) ?? []) as [GatewayStart?];
      if ('problem' in start)
        throw new Failure('failed', `The sandbox's network could not be set up: ${start.problem}`);
      writeFileSync(addressFile, start.address);
      const client = new GatewayClient(start.address, handlers);
      await client.ready;
      return client;
    } finally {
      // Until now, this channel has kept it from ending for lack of a host.
      if (child.connected) child.disconnect();
    }
  }

  /** Resolves once the ports on both sides are as the rules and the listeners are now. */
  async configure(allowed: HostPattern[], upstream?: UpstreamProxies): Promise<void> {
    const id = (this.#lastId += 1);
    const done = new Promise<void>((resolve) => this.#configuring.set(id, resolve));
    this.#send({ type: 'configure', id, allowed, upstream });
    await waitAtMost(Promise.race([done, this.closed]), timeoutMs);
    this.#configuring.delete(id);
  }

  close(isUnused = false): void {
    if (isUnused) this.#send({ type: 'unused' });
    this.#socket.destroySoon();
  }
}
