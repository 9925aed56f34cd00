import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { chooseAddress } from '../../../platform/socket-address.ts';
import { matchesHost, type Endpoint } from '../network/host-pattern.ts';
import type {
  Connection,
  GatewayCommand,
  GatewayEvent,
  GatewayInfo,
  UpstreamProxies,
} from '../network/protocol.ts';
import { talkInJsonLines } from '../process/json-lines.ts';
import { Namespace } from './namespace.ts';
import { listenOutside, PortForwarder, portOf } from './port-forwarder.ts';
import { createProxy } from './proxy.ts';
import { connectAndRelay } from './relay.ts';

const idleCheckMs = 2000;
/** With no namespace to look into, jobs get this long for a host to come back. */
const blindLingerMs = 24 * 3_600_000;
const noHost = 'Deckhand is not running, so nothing new leaves the sandbox.';

/** One project's way in and out. It is a process of its own, so that jobs keep it when the host ends. */
export class Gateway {
  readonly #answers = new Map<number, (refusal: string | undefined) => void>();
  readonly #open = new Map<Socket, Endpoint[]>();
  #namespace: Namespace | undefined;
  #ports: PortForwarder | undefined;
  #upstream: UpstreamProxies = {};
  #host: { socket: Socket; send: (event: GatewayEvent) => void } | undefined;
  #hostLeftAt = performance.now();
  #isUnused = false;
  #lastId = 0;

  /** Returns the address at which hosts reach it. */
  async start(script: string, folder: string): Promise<string> {
    const namespace =
      process.platform === 'linux' ? await Namespace.open(script, () => process.exit()) : undefined;
    const listener = await (namespace
      ? namespace.listen('127.0.0.1', 0)
      : listenOutside('127.0.0.1', 0));
    if (!listener) throw new Error('its proxy cannot listen');
    const info = { holderPid: namespace?.pid, proxyPort: portOf(listener), password: randomUUID() };
    const proxy = createProxy({
      password: namespace ? undefined : info.password,
      upstream: () => this.#upstream,
      authorize: (connection, client) => this.#authorize(connection, client),
      connectInside: (port) => this.#ports?.connectInside(port),
    });
    listener.on('connection', (client) => proxy.emit('connection', client));
    this.#namespace = namespace;
    this.#ports =
      namespace &&
      new PortForwarder({
        namespace,
        proxyPort: info.proxyPort,
        onOutbound: (client, { address, port }) => void this.#passOut(client, address, port),
        onChange: () => this.#announcePorts(),
      });

    const { address, ownFolder } = chooseAddress(folder);
    await once(createServer((socket) => this.#accept(socket, info)).listen(address), 'listening');
    if (ownFolder) process.once('exit', () => rmSync(ownFolder, { recursive: true, force: true }));
    setInterval(() => this.#endIfIdle(), idleCheckMs);
    return address;
  }

  #accept(socket: Socket, info: GatewayInfo): void {
    this.#host?.socket.destroy();
    const send = talkInJsonLines<GatewayCommand, GatewayEvent>(
      socket,
      (command) => void this.#obey(command),
    );
    this.#host = { socket, send };
    this.#isUnused = false;
    socket.once('close', () => {
      for (const answer of this.#answers.values()) answer(noHost);
      if (this.#host?.socket !== socket) return;
      [this.#host, this.#hostLeftAt] = [undefined, performance.now()];
      this.#endIfIdle();
    });
    send({ type: 'ready', info });
    this.#announcePorts();
  }

  async #obey(command: GatewayCommand): Promise<void> {
    if (command.type === 'answer') return this.#answers.get(command.id)?.(command.refusal);
    if (command.type === 'unused') return void (this.#isUnused = true);
    const { id, allowed, upstream = this.#upstream } = command;
    this.#upstream = upstream;
    for (const [client, endpoints] of this.#open)
      if (!endpoints.every((each) => allowed.some((rule) => matchesHost(rule, each))))
        client.destroy();
    if (this.#ports) this.#ports.allowed = allowed;
    await this.#ports?.refresh();
    this.#host?.send({ type: 'configured', id });
  }

  async #authorize(connection: Connection, client: Socket): Promise<string | undefined> {
    if (!this.#host) return noHost;
    const id = (this.#lastId += 1);
    this.#host.send({ type: 'ask', id, connection });
    const refusal = await new Promise<string | undefined>((resolve) =>
      this.#answers.set(id, resolve),
    );
    this.#answers.delete(id);
    if (refusal || client.destroyed) return refusal ?? 'The client has gone.';
    if (!this.#open.has(client)) client.once('close', () => this.#open.delete(client));
    this.#open.set(client, [
      ...(connection.resolvedFrom ? (this.#open.get(client) ?? []) : []),
      connection,
    ]);
    return undefined;
  }

  async #passOut(client: Socket, host: string, port: number): Promise<void> {
    if (await this.#authorize({ name: 'localhost', port, sandboxId: undefined }, client))
      client.destroy();
    else
      connectAndRelay(client, { host, port }, () => undefined).on('error', () => client.destroy());
  }

  #announcePorts(): void {
    this.#host?.send({ type: 'ports', forwarded: this.#ports?.forwarded ?? [] });
  }

  #endIfIdle(): void {
    if (this.#host || process.connected) return;
    const mayBeInUse = !this.#isUnused && performance.now() - this.#hostLeftAt < blindLingerMs;
    if (!(this.#namespace?.isInUse ?? mayBeInUse)) process.exit();
  }
}
