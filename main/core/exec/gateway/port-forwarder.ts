import { once } from 'node:events';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { Mutex } from '../../../platform/async.ts';
import { matchesHost, type HostPattern } from '../network/host-pattern.ts';
import type { ListeningPort } from '../network/protocol.ts';
import { listeningPorts, socketCounts } from '../network/socket-tables.ts';
import type { Namespace } from './namespace.ts';
import { relay } from './relay.ts';

const pollMs = 250;
/** One socket may have come as another went, so the tables are read now and then anyway. */
const pollsPerRead = 20;
const maxPorts = 100;
const loopbacks = ['127.0.0.1', '::1'];

interface Forward {
  target: ListeningPort;
  servers: Server[];
}

interface ForwarderOptions {
  namespace: Namespace;
  proxyPort: number;
  /** Takes a connection from inside to a port on the user's loopback. */
  onOutbound: (client: Socket, target: ListeningPort) => void;
  onChange(): void;
}

/** Repeats the ports inside on the user's loopback, and the allowed ones of that inside. */
export class PortForwarder {
  allowed: HostPattern[] = [];
  readonly #options: ForwarderOptions;
  readonly #inward = new Map<number, Forward>();
  readonly #outward = new Map<number, Forward>();
  readonly #mutex = new Mutex();

  constructor(options: ForwarderOptions) {
    this.#options = options;
    let [polls, last] = [0, ''];
    setInterval(() => {
      const counts =
        socketCounts(options.namespace.pid) + (this.#mayGoOut ? socketCounts('self') : '');
      const isDue = (polls += 1) % pollsPerRead === 0 && (this.#mayGoOut || this.#inward.size > 0);
      if (last !== (last = counts) || isDue) void this.refresh();
    }, pollMs);
  }

  /** The ports inside that can be reached from outside. */
  get forwarded(): ListeningPort[] {
    return [...this.#inward.values()].flatMap(({ target, servers }) =>
      servers.length > 0 ? target : [],
    );
  }

  refresh(): Promise<void> {
    return this.#mutex.run(async () => {
      const { namespace, proxyPort } = this.#options;
      const before = JSON.stringify(this.forwarded);
      const inside = listeningPorts(namespace.pid).filter(
        ({ port }) => port !== proxyPort && !this.#outward.has(port),
      );
      await this.#match(
        this.#inward,
        inside,
        listenOutside,
        (client, target) => void this.#passIn(client, target),
      );
      const outside = (this.#mayGoOut ? listeningPorts('self') : []).filter(
        ({ port }) =>
          !this.#inward.has(port) &&
          this.allowed.some((rule) => matchesHost(rule, { name: 'localhost', port })),
      );
      await this.#match(
        this.#outward,
        outside,
        (host, port) => namespace.listen(host, port),
        this.#options.onOutbound,
      );
      if (JSON.stringify(this.forwarded) !== before) this.#options.onChange();
    });
  }

  /** Undefined unless a sandboxed program listens on the port. */
  async connectInside(port: number): Promise<Socket | undefined> {
    await this.refresh();
    const { address } = this.#inward.get(port)?.target ?? {};
    return address === undefined ? undefined : this.#options.namespace.connect(address, port);
  }

  get #mayGoOut(): boolean {
    return this.allowed.some(({ name }) => name === 'localhost' || name === '*');
  }

  async #match(
    forwards: Map<number, Forward>,
    targets: ListeningPort[],
    listen: (host: string, port: number) => Promise<Server | undefined>,
    onConnection: (client: Socket, target: ListeningPort) => void,
  ): Promise<void> {
    const wanted = new Map(targets.slice(0, maxPorts).map((target) => [target.port, target]));
    for (const [port, { servers }] of forwards) {
      if (wanted.has(port)) continue;
      forwards.delete(port);
      for (const server of servers) server.close();
    }
    for (const [port, target] of wanted) {
      const forward = Object.assign(forwards.get(port) ?? { servers: [] as Server[] }, { target });
      forwards.set(port, forward);
      for (const host of forward.servers.length > 0 ? [] : loopbacks) {
        const server = await listen(host, port);
        // Taking the other address of a port that is in use would steal some of its clients.
        if (!server) break;
        forward.servers.push(
          server.on('connection', (client) =>
            onConnection(
              client.on('error', () => client.destroy()),
              forward.target,
            ),
          ),
        );
      }
    }
  }

  async #passIn(client: Socket, { address, port }: ListeningPort): Promise<void> {
    const server = await this.#options.namespace.connect(address, port);
    if (server) relay(client, server);
    else client.destroy();
  }
}

export async function listenOutside(host: string, port: number): Promise<Server | undefined> {
  const server = createServer({ allowHalfOpen: true }).listen({ host, port });
  return once(server, 'listening').then(
    () => server,
    () => undefined,
  );
}

export function portOf(server: Server): number {
  return (server.address() as AddressInfo).port;
}
