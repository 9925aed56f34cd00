import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import {
  createServer,
  request,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from 'node:http';
import { request as requestOverTls } from 'node:https';
import { isIP, type LookupFunction, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import {
  connectViaParentProxy,
  proxyAuthHeader,
  resolveParentProxy,
  selectParentProxyUrl,
  shouldBypassParentProxy,
  stripHopByHop,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import { canonicalName } from '../network/host-pattern.ts';
import type { Connection, UpstreamProxies } from '../network/protocol.ts';
import { isPrivateAddress } from './private-address.ts';
import { connectAndRelay, relay } from './relay.ts';

export interface ProxyOptions {
  /** Asked of every client, if it is set. */
  password: string | undefined;
  upstream(): UpstreamProxies;
  /** Resolves to why it is refused, if it is. `client` is closed when that changes. */
  authorize(connection: Connection, client: Socket): Promise<string | undefined>;
  connectInside(port: number): Promise<Socket | undefined> | undefined;
}

type Route =
  | { socket: Socket }
  | { parent: URL; host: string; port: number }
  | { lookup: LookupFunction; host: string; port: number };

class ProxyError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** An HTTP proxy that lets out only what `authorize` allows. It never looks inside a tunnel. */
export function createProxy(options: ProxyOptions): Server {
  return createServer({ requestTimeout: 0 }, (incoming, response) => {
    forward(incoming, response, options).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else incoming.socket.end(errorReply(error));
    });
  }).on('connect', (incoming: IncomingMessage, client: Socket, head: Buffer) => {
    client.on('error', () => client.destroy()).unshift(head);
    tunnel(incoming, client, options).catch((error: unknown) =>
      client.end(errorReply(error)).resume(),
    );
  });
}

async function tunnel(
  incoming: IncomingMessage,
  client: Socket,
  options: ProxyOptions,
): Promise<void> {
  const route = await findRoute(incoming, URL.parse(`https://${incoming.url}`), options);
  const accept = (): unknown => client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
  if ('lookup' in route) {
    const server = connectAndRelay(client, route, accept);
    return new Promise((resolve, reject) => server.once('connect', resolve).on('error', reject));
  }
  const server =
    'socket' in route
      ? route.socket
      : await connectViaParentProxy(route.parent, route.host, route.port);
  accept();
  relay(client, server);
}

async function forward(
  incoming: IncomingMessage,
  response: ServerResponse,
  options: ProxyOptions,
): Promise<void> {
  const url = URL.parse(incoming.url ?? '');
  const route = await findRoute(incoming, url, options);
  const target = new URL(url ?? '');
  // Another name in this header could reach another site on the same server.
  const headers = { ...stripHopByHop(incoming.headers), host: target.host };
  const common = { method: incoming.method, headers };
  const send = ({ protocol }: URL): typeof request =>
    protocol === 'https:' ? requestOverTls : request;
  const login = 'parent' in route && proxyAuthHeader(route.parent);
  const outgoing =
    'parent' in route
      ? send(route.parent)(route.parent.origin, {
          ...common,
          path: target.href,
          headers: { ...headers, ...(login && { 'proxy-authorization': login }) },
        })
      : send(target)(target, {
          ...common,
          ...('socket' in route
            ? { createConnection: () => route.socket }
            : { lookup: route.lookup, agent: false }),
        });
  incoming.pipe(outgoing);
  response.once('close', () => outgoing.destroy());
  const reply = await new Promise<IncomingMessage>((resolve, reject) =>
    outgoing.once('response', resolve).on('error', reject),
  );
  response.writeHead(reply.statusCode ?? 502, stripHopByHop(reply.headers));
  pipeline(reply, response, () => undefined);
}

async function findRoute(
  incoming: IncomingMessage,
  url: URL | null,
  options: ProxyOptions,
): Promise<Route> {
  const credentials = incoming.headers['proxy-authorization']?.replace(/^basic /i, '') ?? '';
  const [sandboxId, password] = Buffer.from(credentials, 'base64').toString().split(':');
  if (options.password && password !== options.password)
    throw new ProxyError(407, 'This proxy is for sandboxed commands.');
  const name = url && /^https?:$/.test(url.protocol) && canonicalName(url.hostname);
  if (!url || !name) throw new ProxyError(400, 'That is not a host that can be reached.');
  const isHttps = url.protocol === 'https:';
  const port = Number(url.port || (isHttps ? 443 : 80));
  async function require(endpoint: Pick<Connection, 'name' | 'resolvedFrom'>): Promise<void> {
    const refusal = await options.authorize({ ...endpoint, port, sandboxId }, incoming.socket);
    if (refusal) throw new ProxyError(403, refusal);
  }

  const socket = name === 'localhost' && (await options.connectInside(port));
  if (socket) return { socket };
  // Before the name is looked up, because a lookup can carry data out too.
  await require({ name });
  const parents = resolveParentProxy(options.upstream());
  const parent =
    parents &&
    name !== 'localhost' &&
    !shouldBypassParentProxy(parents, name) &&
    selectParentProxyUrl(parents, { isHttps });
  if (parent) return { parent, host: name, port };

  const found = await lookup(name, { all: true });
  let addresses =
    name === 'localhost' || isIP(name) ? found : found.filter((each) => !isPrivateAddress(each));
  if (addresses.length === 0) {
    addresses = found.slice(0, 1);
    await require({ name: canonicalName(addresses[0]?.address ?? '') ?? '', resolvedFrom: name });
  }
  return { lookup: answerWith(addresses), host: name, port };
}

/** A second lookup could give other addresses than those that were checked. */
function answerWith(addresses: LookupAddress[]): LookupFunction {
  return (_name, _options, callback) => process.nextTick(callback, null, addresses);
}

function errorReply(error: unknown): string {
  const status = error instanceof ProxyError ? error.status : 502;
  const { message, code } = error as NodeJS.ErrnoException;
  const body = `Deckhand: ${message || code}\n`;
  const challenge = status === 407 ? ['Proxy-Authenticate: Basic realm="Deckhand"'] : [];
  const title = status === 403 ? 'Blocked by the sandbox' : 'Proxy Error';
  const headers = [
    'Content-Type: text/plain',
    `Content-Length: ${Buffer.byteLength(body)}`,
    'Connection: close',
  ];
  return [`HTTP/1.1 ${status} ${title}`, ...challenge, ...headers, '', body].join('\r\n');
}
