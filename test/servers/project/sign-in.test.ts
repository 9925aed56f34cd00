import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readText } from '../../support/files.ts';
import {
  filesHolding,
  fixture,
  manifestOf,
  mounted,
  mountedTools,
  mountWorld,
  trust,
  writeManifest,
} from '../../support/mounts.ts';
import { reconnected } from '../../support/processes.ts';
import { oauthServer } from '../../support/remote-server.ts';
import { writeFiles } from '../../support/world.ts';

/** `visit` stands for the browser. */
async function login(world, visit = (url) => fetch(url)) {
  const running = world.cli('servers', 'login', 'web', world.project, '--no-browser');
  for await (const line of running) if (line.startsWith('http')) await visit(line, running);
  return running;
}
const call = (agent, tool = 'echo') => agent.call(`mcp__web__${tool}`, {});

test('one sign-in serves every client, across an expiry and a restart, until it is forgotten', async () => {
  const server = await oauthServer();
  const { world, agent } = await mounted(() => ({ web: { url: server.url } }));
  expect(await world.request('sign-in')).toMatchObject({ server: 'web' });
  expect((await call(agent)).error).toContain('deckhand servers login web');
  let callback;
  const { exitCode } = await login(world, async (url) => {
    callback = new URL(url).searchParams.get('redirect_uri');
    expect((await fetch(`${callback}?code=x&state=forged`)).status).toBe(400);
    await fetch(url);
  });
  expect([exitCode, (await world.status()).requests]).toEqual([0, []]);
  await expect(fetch(callback)).rejects.toThrow('fetch failed');

  const agents = [agent, await world.connect()];
  await mountedTools(agents[1]);
  server.access.clear();
  const results = await Promise.all([...agents, ...agents].map((each) => call(each)));
  expect([results.map(({ isError }) => isError), server.refreshes]).toEqual([
    [false, false, false, false],
    1,
  ]);
  await world.killHost();
  await reconnected(agent);
  expect((await call(agent)).isError).toBe(false);
  const [file, ...others] = filesHolding(world.folder, server.issued);
  expect([file, statSync(file).mode & 0o777, others]).toEqual([
    expect.stringContaining('/state/secrets/'),
    0o600,
    [],
  ]);
  expect((await world.cli('doctor')).stdout).toContain('There is no keychain');

  await world.cli('servers', 'logout', 'web', world.project);
  expect((await call(agent)).code).toBe('sign_in_required');
  expect(filesHolding(world.folder, server.issued)).toEqual([]);
});

test('a pasted address completes it, scopes add up, and a server that stops taking the token says so', async () => {
  const server = await oauthServer();
  const { world, agent } = await mounted(() => ({ web: { url: server.url } }));
  await login(world, async (url, { stdin }) =>
    stdin.write(`${(await fetch(url, { redirect: 'manual' })).headers.get('location')}\n`),
  );
  expect((await call(agent, 'admin')).code).toBe('sign_in_required');
  expect((await call(agent)).isError).toBe(false);
  await login(world);
  expect((await call(agent, 'admin')).isError).toBe(false);
  expect([...server.access.values()].at(-1)).toBe('read admin');

  for (const tokens of [server.access, server.refresh]) tokens.clear();
  expect((await call(agent)).code).toBe('sign_in_required');
  expect((await world.servers()).web.state).toBe('needs_sign_in');
  server.metadata = { authorization_endpoint: 'file:///etc/passwd' };
  expect(await login(world)).toMatchObject({ exitCode: 1, stdout: '' });
});

test('a token goes to no other address than the one that it was made for', async () => {
  const [first, second] = [await oauthServer(), await oauthServer()];
  const { world, agent } = await mounted(() => ({ web: { url: first.url } }));
  await login(world);
  second.access = first.access;
  writeManifest(world.project, { web: { url: second.url } });
  await trust(world);
  expect((await call(agent)).code).toBe('sign_in_required');
  expect(second.refreshes).toBe(0);
});

test("a secret reaches only its own project's server, and no log or history", async () => {
  const entry = fixture(
    { tools: ['env', 'reply'] },
    { env: { A: '${secret:KEY}', B: '${input:KEY}' } },
  );
  const leaky = { command: 'sh', args: ['-c', 'echo "my key is $A" >&2; exit 1'], env: entry.env };
  const { world, agent } = await mounted(() => ({ s: entry, leaky }));
  expect(await trust(world)).toContain('Gets your secrets KEY');
  const set = (value, ...folder) =>
    world.cliWith({ input: `${value}\r\n` }, 'secrets', 'set', 'KEY', ...folder);
  await set('theirs-1234', world.makeProject('other'));
  expect((await world.servers()).s).toMatchObject({
    state: 'needs_secret',
    missingSecrets: ['KEY'],
  });
  await set('shared-1234');
  expect((await agent.call('mcp__s__env', {})).env).toMatchObject({
    A: 'shared-1234',
    B: 'shared-1234',
  });
  await set('hunter2-own', world.project);
  expect((await agent.call('mcp__s__env', { note: 'hunter2-own', n: 1 })).env.A).toBe(
    'hunter2-own',
  );
  await expect
    .poll(async () => (await world.servers()).leaky.stderr)
    .toContain('my key is [secret]');

  const [{ ref }] = (await world.control('listHistory', { kind: 'call' })).entries;
  expect(await world.control('getEntry', { ref })).toMatchObject({
    command: 's: env',
    client: 'test-agent',
    status: 'completed',
    output: '{"note":"[secret]","n":1}',
  });
  expect((await world.cli('secrets', 'list')).stdout).toMatch(/^KEY +all projects/);
  await set('hunter2-of-usual-length', world.project);
  expect((await agent.call('mcp__s__env', {})).env.A).toBe('[secret]');
  await world.cli('secrets', 'remove', 'KEY', world.project);
  expect(filesHolding(world.folder, ['hunter2-own'])).toEqual([]);
});

test('what is added or imported is trusted and keeps its token out of the manifest, and removing leaves nothing', async () => {
  const world = mountWorld();
  const manifest =
    '// Ours\r\n{\r\n  "servers": {\r\n    "kept": { "command": "x", "disabled": true } // stays\r\n  }\r\n}\r\n';
  const { command, args } = fixture({ tools: ['env'] });
  writeFiles(world.project, {
    '.agents/mcp.json': manifest,
    '.vscode/mcp.json': JSON.stringify({
      servers: { code: { command, args, env: { API_KEY: 'hunter2-code' } } },
    }),
  });
  writeFiles(world.home, {
    '.codex/config.toml': `[mcp_servers.codex]\ncommand = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}\n`,
  });
  await world.approve(world.project, 'full');
  const servers = (...rest) => world.cliWith({ cwd: world.project }, 'servers', ...rest);
  await servers('add', 'added', '--', command, ...args, '--token', 'hunter2-added');
  expect((await servers('import', '--yes')).stdout).not.toContain('hunter2');
  expect(readText(manifestOf(world.project))).not.toContain('hunter2');
  const agent = await world.connect();
  expect(await mountedTools(agent)).toEqual([
    'mcp__codex__env',
    'mcp__added__env',
    'mcp__code__env',
  ]);
  expect((await agent.call('mcp__added__env', {})).args).toEqual(['--token', '[secret]']);

  for (const name of ['added', 'code', 'codex'])
    expect((await servers('remove', name)).exitCode).toBe(0);
  expect(readText(manifestOf(world.project))).toBe(manifest);
  expect([
    await world.control('listSecrets'),
    await mountedTools(agent),
    filesHolding(world.state, ['hunter2-added']),
  ]).toEqual([[], [], []]);
});

test('an entry that is taken out by hand takes its trust and its token out of the database', async () => {
  const { world } = await mounted(() => ({ s: fixture({}, { env: { A: 'hunter2-literal' } }) }));
  expect(filesHolding(world.state, ['hunter2-literal']).join()).toContain('deckhand.db');
  writeManifest(world.project, {});
  await world.servers();
  expect(filesHolding(world.state, ['hunter2-literal']).join()).not.toContain('deckhand.db');
});
