import { connect, type Socket, type TcpNetConnectOpts } from 'node:net';
import { pipeline } from 'node:stream';
import { mebibyte } from '../../../platform/units.ts';

/** Passes bytes both ways until both sides have ended. */
export function relay(left: Socket, right: Socket): void {
  for (const [from, to] of [
    [left, right],
    [right, left],
  ] as const) {
    from.allowHalfOpen = true;
    pipeline(from, to.setNoDelay(), (error) => error && [from.destroy(), to.destroy()]);
  }
}

/**
 * Connects, and relays once `onConnect` has run. What comes back is read into one large buffer,
 * which makes a download about twice as quick as streams do.
 */
export function connectAndRelay(
  client: Socket,
  options: TcpNetConnectOpts,
  onConnect: () => void,
): Socket {
  const buffer = Buffer.allocUnsafeSlow(mebibyte);
  const resume = (): unknown => server.isPaused() && server.resume();
  const callback = (size: number): boolean => {
    client.write(buffer.subarray(0, size), resume);
    // The buffer is in use until the write is done.
    if (client.writableLength > 0) server.pause();
    return true;
  };
  const server: Socket = connect({
    ...options,
    allowHalfOpen: true,
    noDelay: true,
    onread: { buffer, callback },
  });
  client.once('close', () => server.destroy());
  return server.once('connect', () => {
    onConnect();
    client.allowHalfOpen = true;
    client.setNoDelay().pipe(server);
    server.once('end', () => client.end()).once('error', () => client.destroy());
  });
}
