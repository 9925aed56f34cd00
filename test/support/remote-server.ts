import { hash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const json = (response, body, status = 200) =>
  response
    .writeHead(status, { 'content-type': 'application/json' })
    .end(typeof body === 'string' ? body : JSON.stringify(body));

/** The reply of a small MCP server, as text. Its tool `echo` gives back the arguments' own bytes. */
export function replyTo(body) {
  const { id, method, params } = JSON.parse(body);
  const result = {
    initialize: JSON.stringify({
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'mock', version: '1' },
    }),
    'tools/list': JSON.stringify({
      tools: ['echo', 'admin'].map((name) => ({ name, inputSchema: { type: 'object' } })),
    }),
    'tools/call': `{"content":[{"type":"text","text":"{}"}],"structuredContent":${/"arguments":(\{.*?\})/.exec(body)?.[1] ?? '{}'}}`,
  }[method];
  const outcome = result ? `"result":${result}` : '"error":{"code":-32601,"message":"No"}';
  return id === undefined ? undefined : `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${outcome}}`;
}

export function answer(response, body) {
  const reply = body && replyTo(body);
  return reply ? json(response, reply) : response.writeHead(body ? 202 : 405).end();
}

/** On loopback. `serve` gets each request with its body. */
export async function listen(serve, tls, onEnd = onTestFinished) {
  const handle = (request, response) =>
    void text(request).then((body) => serve(request, response, body));
  const server = tls ? createTlsServer(tls, handle) : createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onEnd(() => server.close().closeAllConnections());
  return { server, origin: `http${tls ? 's' : ''}://127.0.0.1:${server.address().port}` };
}

/** A server that is its own authorization server. Each refresh token is good once. */
export async function oauthServer(onEnd) {
  const state = {
    access: new Map(),
    refresh: new Map(),
    codes: new Map(),
    refreshes: 0,
    issued: [],
    metadata: {},
  };
  function issue(scope) {
    const [access, refresh] = [randomUUID(), randomUUID()];
    state.access.set(access, scope);
    state.refresh.set(refresh, scope);
    state.issued.push(access, refresh);
    return { access_token: access, refresh_token: refresh, token_type: 'Bearer', scope };
  }
  function grant(form) {
    const { challenge, scope: asked } = state.codes.get(form.get('code')) ?? {};
    if (challenge === hash('sha256', form.get('code_verifier') ?? '', 'base64url'))
      return issue(asked);
    const scope = state.refresh.get(form.get('refresh_token'));
    state.refreshes += 1;
    return state.refresh.delete(form.get('refresh_token')) && issue(scope);
  }
  const { origin } = await listen(serve, undefined, onEnd);
  function serve({ url, headers }, response, body) {
    const { pathname, searchParams: query } = new URL(url, origin);
    if (pathname.includes('protected-resource'))
      return json(response, { resource: `${origin}/mcp`, authorization_servers: [origin] });
    if (pathname.includes('.well-known')) {
      const endpoints = ['authorization', 'token', 'registration'].map((name) => [
        `${name}_endpoint`,
        `${origin}/${name}`,
      ]);
      const supported = {
        response_types_supported: ['code'],
        code_challenge_methods_supported: ['S256'],
      };
      return json(response, {
        issuer: origin,
        ...Object.fromEntries(endpoints),
        ...supported,
        ...state.metadata,
      });
    }
    if (pathname === '/registration')
      return json(response, { ...JSON.parse(body), client_id: 'client' }, 201);
    if (pathname === '/authorization') {
      const code = randomUUID();
      state.codes.set(code, { challenge: query.get('code_challenge'), scope: query.get('scope') });
      return response
        .writeHead(302, {
          location: `${query.get('redirect_uri')}?code=${code}&state=${query.get('state')}`,
        })
        .end();
    }
    if (pathname === '/token') {
      const tokens = grant(new URLSearchParams(body));
      return json(response, tokens || { error: 'invalid_grant' }, tokens ? 200 : 400);
    }
    const scope = state.access.get(headers.authorization?.slice('Bearer '.length));
    const refuse = (status, fields) =>
      response.writeHead(status, { 'www-authenticate': `Bearer ${fields}` }).end();
    if (!scope) return refuse(401, 'scope="read"');
    if (body.includes('"name":"admin"') && !scope.includes('admin'))
      return refuse(403, 'error="insufficient_scope", scope="admin"');
    return answer(response, body);
  }
  return Object.assign(state, { url: `${origin}/mcp` });
}
