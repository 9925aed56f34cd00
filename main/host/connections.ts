import type { Socket } from 'node:net';
import type { ConnectionSummary } from '../contract/control/host.ts';
import type { BridgePreamble } from '../ipc/preamble.ts';
import { serveMcp } from '../mcp/server/serve-mcp.ts';
import type { LineHandlers } from '../platform/lines.ts';
import type { Calls } from './calls.ts';
import { Connection } from './connection.ts';
import type { Services } from './wiring/services.ts';
import { createToolRegistry, type ToolRegistry } from './wiring/tool-registry.ts';

/** The bridges that are connected. */
export class Connections {
  readonly #services: Services;
  readonly #calls: Calls;
  readonly #registry: ToolRegistry;
  readonly #open = new Set<Connection>();

  constructor(services: Services, calls: Calls) {
    this.#services = services;
    this.#calls = calls;
    this.#registry = createToolRegistry(services);
  }

  accept(socket: Socket, preamble: BridgePreamble): LineHandlers {
    const connection = new Connection(
      preamble,
      this.#registry(preamble),
      this.#services,
      this.#calls,
    );
    this.#open.add(connection);
    socket.once('close', () => {
      this.#open.delete(connection);
      void connection.end('closed');
    });
    return serveMcp(socket, connection);
  }

  list(): ConnectionSummary[] {
    return [...this.#open].flatMap((connection) => connection.summary ?? []);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open].map((connection) => connection.end('host_stopping')));
  }
}
