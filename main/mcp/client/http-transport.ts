import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { waitAtMost } from '../../platform/async.ts';
import { Failure } from '../../platform/errors.ts';
import { clipAround } from '../../platform/strings.ts';
import type { Message } from '../json-rpc.ts';
import type { ServerTransport, TransportEvents } from './transport.ts';

const shutdownTimeoutMs = 500;
const probeId = 'deckhand-probe';

/** Redirects are followed only within the origin, so the headers go nowhere but where was trusted. */
export async function openHttpTransport(
  url: URL,
  headers: Record<string, string>,
  events: TransportEvents,
): Promise<ServerTransport> {
  for (const [name, value] of Object.entries(headers)) {
    // The error that `fetch` gives would quote the value.
    if (/^[\t -~\u0080-\u00FF]*$/.test(value.trim())) continue;
    throw new Failure('invalid_manifest', `The header ${name} has characters that HTTP forbids.`);
  }
  const transport = new StreamableHTTPClientTransport(url, { requestInit: { headers } });

  async function send(message: Message): Promise<void> {
    const hadSession = transport.sessionId !== undefined;
    try {
      await transport.send(message as JSONRPCMessage);
    } catch (error) {
      const { failure, isLost } = judge(error, hadSession);
      // Later, so that this request learns its own fate before all others fail.
      if (isLost) setImmediate(() => events.onLost(failure));
      throw failure;
    }
  }

  transport.onmessage = (message) => events.onMessage(message);
  transport.onerror = ({ message }) => {
    // The SDK only mentions a broken stream, and the calls on it would wait for ever.
    if (!/SSE stream/.test(message)) return;
    send({ jsonrpc: '2.0', id: probeId, method: 'ping' }).catch((error: Failure) =>
      events.onLog(`${error.message}\n`),
    );
  };
  await transport.start();
  return {
    send,
    setProtocolVersion: (version) => transport.setProtocolVersion(version),
    async close() {
      transport.onerror = undefined;
      const terminated = transport.terminateSession().catch(() => undefined);
      await waitAtMost(terminated, shutdownTimeoutMs);
      await transport.close();
    },
  };
}

function judge(error: unknown, hadSession: boolean): { failure: Failure; isLost: boolean } {
  const { message, cause } = error as Error;
  if (error instanceof TypeError) {
    const { message: why, code } = (cause ?? error) as NodeJS.ErrnoException;
    const failure = new Failure('unavailable', `It cannot be reached: ${why || code}.`);
    return { failure, isLost: true };
  }
  const status = error instanceof StreamableHTTPError ? error.code : undefined;
  if (hadSession && status === 404) {
    return { failure: new Failure('session_expired', 'It forgot the session.'), isLost: true };
  }
  const answer = status && status > 0 ? `with HTTP ${status}` : 'with something that is not MCP';
  return {
    failure: new Failure('unavailable', `It answered ${answer}: ${clipAround(message, 0, 300)}`),
    // Many servers say 400 of a session that they do not know.
    isLost: hadSession && status === 400,
  };
}
