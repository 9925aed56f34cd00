import { readFileSync } from 'node:fs';
import { getCACertificates } from 'node:tls';
import { EnvHttpProxyAgent, fetch, type RequestInit as UndiciInit } from 'undici';
import { toFailure } from '../../platform/errors.ts';

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

const agents = new Map<string, EnvHttpProxyAgent>();

/** A `fetch` with no time limit, which uses this environment's proxy and certificates, and the system's. */
export function fetchFor(environment: Record<string, string | undefined>): Fetch {
  const read = (name: string): string => environment[name.toLowerCase()] || environment[name] || '';
  const proxies = {
    httpProxy: read('HTTP_PROXY'),
    httpsProxy: read('HTTPS_PROXY'),
    noProxy: read('NO_PROXY') === '*' ? '*' : `${read('NO_PROXY')},localhost,127.0.0.1,[::1]`,
  };
  const extra = readCertificates(environment['NODE_EXTRA_CA_CERTS']);
  const key = JSON.stringify([proxies, extra]);
  let dispatcher = agents.get(key);
  if (!dispatcher) {
    const tls = { ca: [...getCACertificates('bundled'), ...getCACertificates('system'), ...extra] };
    dispatcher = new EnvHttpProxyAgent({
      ...proxies,
      connect: tls,
      requestTls: tls,
      proxyTls: tls,
      headersTimeout: 0,
      bodyTimeout: 0,
    });
    agents.set(key, dispatcher);
  }
  return async (url, init) => {
    // Node's own classes are strangers to this copy of the library.
    const headers = [...new Headers(init?.headers)];
    const reply = await fetch(url, { ...(init as UndiciInit), headers, dispatcher });
    const { status, statusText } = reply;
    return new Response(reply.body as ReadableStream | null, {
      status,
      statusText,
      headers: [...reply.headers],
    });
  };
}

function readCertificates(file: string | undefined): string[] {
  try {
    return file ? [readFileSync(file, 'utf8')] : [];
  } catch (error) {
    throw toFailure(error, 'The file in NODE_EXTRA_CA_CERTS');
  }
}
