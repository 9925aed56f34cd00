import { mkdirSync, readdirSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { modeOf, readBytes, readText } from '../../support/files.ts';
import {
  allow,
  fixture,
  manifestOf,
  mounted,
  mountedTools,
  mountWorld,
  notificationsOf,
  processesWith,
  trust,
  writeManifest,
} from '../../support/mounts.ts';
import { writeFiles } from '../../support/world.ts';

const asSaved = (name, { command, args }) =>
  [
    '\uFEFF// Serveurs de l’équipe',
    '{',
    '\t"mcpServers": { /* à garder */',
    `\t\t"${name}": {`,
    `\t\t\t"command": ${JSON.stringify(command)}, // le nôtre`,
    `\t\t\t"args": ${JSON.stringify(args)} // dernier`,
    '\t\t},',
    '\t},',
    '}',
  ].join('\r\n');

test('a manifest as people save it mounts the same as a clean one', async () => {
  const world = mountWorld();
  const entry = fixture({ label: 'déjà vu' });
  await allow(world, { café: entry });
  const clean = await mountedTools(await world.connect());
  expect(clean).toEqual([expect.stringMatching(/^mcp__cafe_[\da-f]{8}__echo$/)]);
  for (const encoding of ['utf8', 'utf16le']) {
    const project = world.makeProject(`mon projet é ${encoding}`, {
      '.agents/mcp.json': Buffer.from(asSaved('café', entry), encoding),
    });
    await world.approve(project, 'full');
    await trust(world, project);
    const agent = await world.connect({ cwd: project });
    expect(await mountedTools(agent)).toEqual(clean);
    expect((await agent.call(clean[0], {})).label).toBe('déjà vu');
  }
});

test('edits apply live, and a broken one keeps the last good state', async () => {
  const world = mountWorld();
  const { project, control } = world;
  const agent = await world.connect();
  expect(await mountedTools(agent)).toEqual([]);
  const heard = notificationsOf(agent.client);
  writeManifest(project, { s: fixture() });
  await expect.poll(() => heard('tools/list_changed')).toHaveLength(1);
  await allow(world, { s: fixture() });
  await expect.poll(() => mountedTools(agent)).toEqual(['mcp__s__echo']);
  const { pid } = await agent.call('mcp__s__echo', {});

  writeFileSync(manifestOf(project), '{\n  "mcpServers": {\n    "s" {}\n}}');
  expect((await control('listProjects'))[0].error).toMatchObject({ line: 3, column: 9 });
  expect((await agent.call('mcp_tools', {})).errors).toEqual([
    `${manifestOf(project)}: colon expected at line 3, column 9.`,
  ]);
  expect((await agent.call('mcp__s__echo', {})).pid).toBe(pid);
  await expect(control('switchServer', { project, name: 's', enabled: false })).rejects.toThrow(
    'line 3',
  );

  for (const [flag, count] of [
    [{ enabled: false }, 0],
    [{}, 1],
    [{ disabled: true }, 0],
    [{ disabled: false }, 1],
  ]) {
    writeManifest(project, { s: fixture({}, flag) });
    await expect.poll(() => mountedTools(agent)).toHaveLength(count);
  }
  rmSync(path.join(project, '.agents'), { recursive: true });
  await expect.poll(() => mountedTools(agent)).toEqual([]);
});

test('a bad entry is skipped with its reason and place', async () => {
  const bad = {
    empty: [{}, 'needs a "command" or a "url"'],
    text: ['npx thing', 'expected object'],
    old: [{ type: 'ws', url: 'http://127.0.0.1:1' }, 'type'],
    relative: [{ url: '/mcp' }, 'absolute http'],
    file: [{ url: 'file:///mcp' }, 'absolute http'],
    joined: [{ command: 'a', args: 'b c' }, 'args: '],
    cased: [{ command: 'a', Disabled: true }, 'must be spelled "disabled"'],
    quoted: [{ command: 'a', disabled: 'true' }, 'disabled: '],
    long: [{ command: 'a'.repeat(40_000) }, 'longer than'],
  };
  const entries = Object.fromEntries(Object.entries(bad).map(([name, [entry]]) => [name, entry]));
  const { world, agent } = await mounted(() => ({
    ...entries,
    good: fixture({}, { note: 'mine', cwd: null }),
  }));
  expect(await mountedTools(agent)).toEqual(['mcp__good__echo']);
  const servers = await world.servers();
  for (const [name, [, cause]] of Object.entries(bad)) {
    expect(servers[name]).toMatchObject({
      state: 'invalid',
      problem: expect.stringContaining(cause),
    });
  }
  expect(servers.empty.problem).toContain('line 3, column 5');
  expect((await world.status()).requests).toEqual([]);
});

test('a file that is no manifest is refused with the cause', async () => {
  const world = mountWorld();
  const refusal = async () => (await world.cli('trust', world.project)).stderr;
  expect(await refusal()).toContain('There is no manifest');
  for (const [content, cause] of [
    ['', 'line 1, column 1'],
    ['{\n "tools": {}}', 'expected {"mcpServers": {NAME: entry}} at line 2, column 2'],
    [' '.repeat(2 ** 20 + 1), 'limit of 1 MiB'],
    ['['.repeat(500_000), 'nested too deeply'],
  ]) {
    writeFiles(world.project, { '.agents/mcp.json': content });
    expect(await refusal()).toContain(cause);
  }
  rmSync(manifestOf(world.project));
  await execa('mkfifo', [manifestOf(world.project)]);
  expect(await refusal()).toContain('not a regular file');
});

test('configPath and projectRootMarkers say where the manifest is', async () => {
  const world = mountWorld();
  writeFiles(world.state, {
    'preferences.json': '{"configPath": "tools.json", "projectRootMarkers": ["marker"]}',
  });
  const manifest = (name) => JSON.stringify({ mcpServers: { [name]: fixture() } });
  writeFiles(world.project, {
    'part/marker': '',
    'part/tools.json': manifest('near'),
    'part/deep/a': '',
    'far.json': manifest('far'),
  });
  const cwd = path.join(world.project, 'part', 'deep');
  await world.approve(world.project, 'full');
  await trust(world, cwd);
  const agent = await world.connect({ cwd });
  expect(await mountedTools(agent)).toEqual(['mcp__near__echo']);
  await world.control('setPreferences', {
    values: { configPath: path.join(world.project, 'far.json') },
  });
  await trust(world, cwd);
  await expect.poll(() => mountedTools(agent)).toEqual(['mcp__far__echo']);
});

test('switching off and on leaves a commented, CRLF, symlinked manifest as it was', async () => {
  const world = mountWorld();
  const { project, notes } = world;
  const [real, original] = [
    path.join(world.folder, 'shared.json'),
    asSaved('s', fixture({ notes })),
  ];
  writeFiles(world.folder, { 'shared.json': { content: original, mode: 0o640 } });
  mkdirSync(path.join(project, '.agents'));
  symlinkSync(real, manifestOf(project));
  await world.approve(project, 'full');
  await trust(world);
  const agent = await world.connect();
  const flip = (enabled) => world.control('switchServer', { project, name: 's', enabled });
  for (let round = 0; round < 4; round += 1) {
    await flip(false);
    expect(readText(real)).toContain('// dernier\r\n\t\t\t"disabled": true\r\n');
    expect(await mountedTools(agent)).toEqual([]);
    await expect.poll(() => processesWith(notes)).toEqual([]);
    await flip(true);
    expect(await mountedTools(agent)).toEqual(['mcp__s__echo']);
    expect(readBytes(real)).toEqual(Buffer.from(original));
  }
  expect([readlinkSync(manifestOf(project)), modeOf(real)]).toEqual([real, 0o640]);
  expect(readdirSync(path.join(project, '.agents'))).toEqual(['mcp.json']);
  const [folder] = readdirSync(path.join(world.state, 'manifest-backups'));
  const backups = path.join(world.state, 'manifest-backups', folder);
  expect(readdirSync(backups)).toEqual([4, 5, 6, 7, 8].map((number) => `00000${number}.json`));
  expect(readText(backups, '000007.json')).toBe(original);
});

test('a failed switch-on restores the manifest, with a client or with no host at all', async () => {
  const world = mountWorld();
  const { project, notes } = world;
  const off = { enabled: false, disabled: true };
  writeManifest(project, {
    bad: fixture({ notes, stderr: 'no database', exit: 2 }, off),
    good: fixture({ notes }, off),
  });
  const before = readText(manifestOf(project));
  async function expectRefusal(cause) {
    const { exitCode, stderr } = await world.cli('servers', 'on', 'bad', project);
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining(cause)]);
    expect(readText(manifestOf(project))).toBe(before);
  }
  await expectRefusal('not trusted');
  await trust(world);
  await expectRefusal('not approved for commands');
  expect(world.noted()).toEqual([]);
  await world.approve(project, 'full');
  await expectRefusal('exited with code 2. It said: no database');
  const agent = await world.connect();
  await mountedTools(agent);
  await expectRefusal('no database');
  expect((await world.servers()).bad.state).toBe('off');

  await agent.close();
  expect((await world.cli('servers', 'on', 'good', project)).stdout).toBe('Switched good on.');
  expect(JSON.parse(readText(manifestOf(project))).mcpServers.good).toEqual(fixture({ notes }));
  await expect.poll(() => processesWith(notes)).toEqual([]);
});

test('switches made at once all land', async () => {
  const names = ['a', 'b', 'c', 'd'];
  const { world, agent } = await mounted(() =>
    Object.fromEntries(names.map((name) => [name, fixture()])),
  );
  const { project, control } = world;
  await Promise.all(
    names.map((name) => control('switchServer', { project, name, enabled: false })),
  );
  expect(await mountedTools(agent)).toEqual([]);
  expect(readText(manifestOf(project)).match(/"disabled": true/g)).toHaveLength(4);
});
