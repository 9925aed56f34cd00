import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { linkTarget } from '../../../platform/paths.ts';
import { holderCommand } from '../sandbox/bubblewrap.ts';

interface Order {
  id: number;
  verb: 'listen' | 'connect';
  host: string;
  port: number;
}

export const holderFlag = '--holder';

/** A network namespace. A process inside opens sockets there, and hands them out. */
export class Namespace {
  readonly pid: number;
  readonly #holder: ChildProcess;
  readonly #waiting = new Map<number, (handle: unknown) => void>();
  #lastId = 0;

  private constructor(holder: ChildProcess, pid: number) {
    this.#holder = holder;
    this.pid = pid;
    holder.on('message', (id, handle) => this.#waiting.get(Number(id))?.(handle));
  }

  static async open(script: string, onLost: () => void): Promise<Namespace> {
    const [program = '', ...args] = holderCommand([process.execPath, script, holderFlag]);
    const holder = spawn(program, args, { stdio: ['ignore', 'ignore', 'pipe', 'ipc'] });
    let errors = '';
    holder.stderr?.on('data', (text) => (errors += text));
    const [pid] = (await Promise.race([
      once(holder, 'message'),
      once(holder, 'close').then(() => []),
    ])) as [number?];
    if (!pid) throw new Error(errors.trim().split('\n')[0]);
    return new Namespace(holder.once('exit', onLost), pid);
  }

  /** Undefined if the port is taken. */
  listen(host: string, port: number): Promise<Server | undefined> {
    return this.#order({ verb: 'listen', host, port }) as Promise<Server | undefined>;
  }

  connect(host: string, port: number): Promise<Socket | undefined> {
    return this.#order({ verb: 'connect', host, port }) as Promise<Socket | undefined>;
  }

  /** Whether anything but the holder runs in it. */
  get isInUse(): boolean {
    const own = linkTarget(`/proc/${this.pid}/ns/net`);
    return readdirSync('/proc').some(
      (pid) =>
        Number(pid) > 0 && Number(pid) !== this.pid && linkTarget(`/proc/${pid}/ns/net`) === own,
    );
  }

  async #order(order: Omit<Order, 'id'>): Promise<unknown> {
    const id = (this.#lastId += 1);
    this.#holder.send({ id, ...order });
    const handle = await new Promise((resolve) => this.#waiting.set(id, resolve));
    this.#waiting.delete(id);
    return handle;
  }
}

/** The program that runs inside. */
export function runHolder(): void {
  process.once('disconnect', () => process.exit()).send?.(process.pid);
  process.on('message', ({ id, verb, host, port }: Order) => {
    const refuse = (): unknown => process.send?.(id);
    if (verb === 'listen') {
      const server = createServer().once('error', refuse);
      server.listen({ host, port }, () => process.send?.(id, server, () => server.close()));
    } else {
      // Paused, or what the server says first would be read here and lost.
      const socket: Socket = connect({ host, port }, () => process.send?.(id, socket))
        .pause()
        .once('error', refuse);
    }
  });
}
