import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { rmdirSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { z } from 'zod';
import { maxRequestBytes } from '../../mcp/parse-messages.ts';
import { splitLines, type LineHandlers } from '../../platform/lines.ts';
import { chooseAddress } from '../../platform/socket-address.ts';
import type { ListeningHost } from '../host-info.ts';
import { serverNames, type Preamble } from '../preamble.ts';

const handshakeTimeoutMs = 10_000;

const preambleSchema: z.ZodType<Preamble> = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('control') }),
  z.object({
    kind: z.literal('bridge'),
    version: z.string(),
    id: z.string(),
    pid: z.int(),
    cwd: z.string(),
    environment: z.record(z.string(), z.string()),
    project: z.string().optional(),
    roots: z.array(z.string()),
    servers: z.array(z.enum(serverNames)),
  }),
]);

type Tokens = Pick<ListeningHost, 'clientToken' | 'hostToken'>;
type Accept = (socket: Socket, preamble: Preamble) => LineHandlers;

export interface SocketServer {
  contact: Tokens & { address: string };
  stopListening(): void;
  /** Closes every connection, after flushing it. */
  closeConnections(): void;
}

export async function listenOnSocket(stateFolder: string, accept: Accept): Promise<SocketServer> {
  const tokens = { clientToken: newToken(), hostToken: newToken() };
  const { address, ownFolder } = chooseAddress(stateFolder);
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket);
    socket.once('close', () => sockets.delete(socket));
    greet(socket, tokens, accept);
  });
  await once(server.listen(address), 'listening');
  return {
    contact: { address, ...tokens },
    stopListening() {
      server.close();
      if (ownFolder) rmdirSync(ownFolder);
    },
    closeConnections() {
      for (const socket of sockets) socket.destroySoon();
    },
  };
}

/** The first line is the client's token, the second its preamble, and the rest belong to `accept`. */
function greet(socket: Socket, { clientToken, hostToken }: Tokens, accept: Accept): void {
  const drop = (): void => void socket.destroy();
  const takePreamble = (line: string): void => {
    socket.setTimeout(0);
    handlers = accept(socket, preambleSchema.parse(JSON.parse(line)));
  };
  const takeToken = (line: string): void => {
    const [given, expected] = [Buffer.from(line), Buffer.from(clientToken)];
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) return drop();
    socket.write(`${hostToken}\n`);
    handlers = { onLine: takePreamble, onOversize: drop };
  };
  let handlers: LineHandlers = { onLine: takeToken, onOversize: drop };

  const split = splitLines(maxRequestBytes, {
    onLine: (line) => socket.destroyed || handlers.onLine(line),
    onOversize: (edges, bytes) => handlers.onOversize(edges, bytes),
  });
  socket.setTimeout(handshakeTimeoutMs, drop);
  socket.on('error', drop);
  socket.on('data', (chunk: Buffer) => {
    try {
      split(chunk);
    } catch (error) {
      console.error('Dropped a connection:', error);
      drop();
    }
  });
}

function newToken(): string {
  return randomBytes(24).toString('hex');
}
