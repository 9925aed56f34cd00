import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { toFailure } from '../../../platform/errors.ts';

const callbackPath = '/callback';

/** Listens on loopback for the browser's return. `onCallback` rejects with what to tell the user. */
export async function listenForCallback(
  ports: number[],
  onCallback: (query: URLSearchParams) => Promise<void>,
): Promise<{ redirectUrl: string; close: () => void }> {
  const server = createServer((request, response) => {
    const url = URL.parse(request.url ?? '', 'http://localhost');
    const answer = (status: number, text: string): unknown =>
      response
        .writeHead(status, {
          'content-type': 'text/plain; charset=utf-8',
          'x-content-type-options': 'nosniff',
          connection: 'close',
        })
        .end(text);
    if (url?.pathname !== callbackPath) return void answer(404, 'Not found.');
    onCallback(url.searchParams).then(
      () => answer(200, 'You are signed in. You can close this page.'),
      (error: Error) => answer(400, error.message),
    );
  });
  await listenOnFirstFree(server, ports);
  const { port } = server.unref().address() as AddressInfo;
  return {
    redirectUrl: `http://127.0.0.1:${port}${callbackPath}`,
    close: () => void server.close(),
  };
}

async function listenOnFirstFree(server: Server, [port, ...others]: number[]): Promise<void> {
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    if (others.length === 0) throw toFailure(error, `The port ${port}`);
    await listenOnFirstFree(server, others);
  }
}
