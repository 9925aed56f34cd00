import { chmodSync, existsSync, lstatSync, mkdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { clientIds } from '../../../main/contract/control/setup.ts';
import { Clients } from '../../../main/core/setup/clients/clients.ts';
import { parseJsonc } from '../../../main/core/text/jsonc.ts';
import { builtCommand } from '../../../scripts/locations.ts';
import { jsoncTexts, tomlTexts } from '../../support/config-texts.ts';
import { modeOf, readBytes, readText, snapshot } from '../../support/files.ts';
import { throwawayComputer } from '../../support/setup.ts';
import { writeFiles } from '../../support/world.ts';

const cursor = '.cursor/mcp.json';
const codex = '.codex/config.toml';

function withConfigs(files = {}, options = {}) {
  const { home, computer, installation } = throwawayComputer(options);
  writeFiles(home, files);
  const clients = new Clients(computer, installation);
  const summary = async (id) => (await clients.list()).find((each) => each.id === id);
  return { home, computer, installation, clients, summary };
}

test.each([
  ['cursor', cursor, jsoncTexts],
  ['codex', codex, tomlTexts],
])('%s: add then remove gives back the very bytes', async (id, name, texts) => {
  const { home, clients } = withConfigs();
  const property = fc.property(texts, async (text) => {
    writeFiles(home, { [name]: text });
    expect((await clients.apply(id, 'connect')).state).toBe('connected');
    expect((await clients.apply(id, 'disconnect')).state).toBe('not_connected');
    expect(readText(home, name)).toBe(text);
  });
  await fc.assert(property, { seed: 5, numRuns: 150, examples: [[''], ['\uFEFF'], ['\n']] });
});

test.each([
  ['cursor', cursor, jsoncTexts, '\n// later'],
  ['codex', codex, tomlTexts, '\n# later\n[later]\na = 1'],
])('%s: remove works on a file that has changed since', async (id, name, texts, addition) => {
  const { home, clients } = withConfigs();
  const property = fc.property(texts, async (text) => {
    writeFiles(home, { [name]: text });
    await clients.apply(id, 'connect');
    writeFiles(home, { [name]: readText(home, name) + addition });
    expect((await clients.apply(id, 'disconnect')).state).toBe('not_connected');
    expect(readText(home, name)).toContain(addition.trim());
    expect(readText(home, name)).not.toContain('DECKHAND_HOME');
  });
  await fc.assert(property, { seed: 5, numRuns: 100 });
});

test('remove keeps what the client saved when it rewrote the file', async () => {
  const { home, clients } = withConfigs({ '.claude.json': '{"numStartups": 1}' });
  await clients.apply('claude-code', 'connect');
  const config = JSON.parse(readText(home, '.claude.json'));
  const other = { command: 'x' };
  const rewritten = { mcpServers: { ...config.mcpServers, other }, numStartups: 2 };
  writeFiles(home, { '.claude.json': JSON.stringify(rewritten, null, 2) });
  await clients.apply('claude-code', 'disconnect');
  expect(readText(home, '.claude.json')).toBe(
    JSON.stringify({ mcpServers: { other }, numStartups: 2 }, null, 2),
  );
});

test.each(clientIds)(
  '%s: a missing config is made private, then goes with its folders',
  async (id) => {
    const { home, clients, summary } = withConfigs();
    expect(await summary(id)).toMatchObject({ isInstalled: false, state: 'not_connected' });
    const { file, state } = await clients.apply(id, 'connect');
    expect([state, modeOf(file)]).toEqual(['connected', 0o600]);
    expect((await clients.preview(id, 'connect')).diff).toBe('');
    await clients.apply(id, 'disconnect');
    expect(snapshot(home)).toEqual({});
  },
);

test('a symlinked config stays a symlink, and its target keeps its mode and encoding', async () => {
  const content = Buffer.from('\uFEFF{"é": 1}', 'utf16le');
  const { home, clients } = withConfigs({ 'dotfiles/mcp.json': { content, mode: 0o664 } });
  mkdirSync(path.join(home, '.cursor'));
  symlinkSync('../dotfiles/mcp.json', path.join(home, cursor));
  const before = snapshot(home);
  await clients.apply('cursor', 'connect');
  expect(lstatSync(path.join(home, cursor)).isSymbolicLink()).toBe(true);
  expect(readBytes(home, 'dotfiles/mcp.json').toString('utf16le')).toContain('"deckhand"');
  await clients.apply('cursor', 'disconnect');
  expect(snapshot(home)).toEqual(before);
});

test('connecting makes the previewed edit or none', async () => {
  const { home, clients } = withConfigs({ [cursor]: '{}\n' });
  const { diff, token } = await clients.preview('cursor', 'connect');
  expect(diff).toContain('+    "deckhand": {');
  expect(readText(home, cursor)).toBe('{}\n');
  writeFiles(home, { [cursor]: '{ }\n' });
  await expect(clients.apply('cursor', 'connect', token)).rejects.toThrow('since the preview');
  expect(readText(home, cursor)).toBe('{ }\n');
  writeFiles(home, { [cursor]: '{}\n' });
  expect((await clients.apply('cursor', 'connect', token)).state).toBe('connected');
});

test.each([
  ['cursor', cursor, '{\r\n  "a": 1\r\n  "b": 2 }', 'comma expected at line 3, column 3'],
  ['cursor', cursor, '[]', 'top level is not an object'],
  ['cursor', cursor, '{"mcpServers": []}', 'mcpServers is not an object'],
  ['cursor', cursor, Buffer.from('{"caf\xE9": 1}', 'latin1'), 'not valid UTF-8'],
  ['codex', codex, 'a = 1\nb = = 2\n', 'at line 2, column 5'],
  ['codex', codex, 'mcp_servers = { a = { command = "x" } }\n', 'cannot edit safely'],
])('%s, %s: a config that cannot be edited is left alone (%#)', async (id, name, text, cause) => {
  const { home, clients } = withConfigs({ [name]: text });
  const before = snapshot(home);
  await expect(clients.apply(id, 'connect')).rejects.toThrow(cause);
  expect(snapshot(home)).toEqual(before);
});

test('a read-only config is left alone, and one unreadable config hides no other', async () => {
  const { home, clients, summary } = withConfigs({ [cursor]: '{}', '.gemini/settings.json/a': '' });
  chmodSync(path.join(home, cursor), 0o444);
  await expect(clients.apply('cursor', 'connect')).rejects.toThrow('read-only');
  expect(await summary('gemini')).toMatchObject({
    state: 'unreadable',
    problem: expect.stringContaining('folder'),
  });
  expect(await summary('cursor')).toMatchObject({ state: 'not_connected', isInstalled: true });
});

test('an outdated entry is updated, and keeps what the person added', async () => {
  const name = '.gemini/settings.json';
  const { home, clients, summary, installation } = withConfigs({
    [name]: `{"mcpServers": {"deckhand": {
      "command": "/gone/deckhand", // mine
      "args": ["mcp", "--only", "ops"], "env": {"A": "1"}, "trust": true, "timeout": 5}}}`,
  });
  expect((await summary('gemini')).problem).toContain('command, args, env, timeout');
  expect((await clients.apply('gemini', 'connect')).state).toBe('connected');
  expect(readText(home, name)).toContain('// mine');
  expect(parseJsonc(readText(home, name)).mcpServers.deckhand).toEqual({
    command: process.execPath,
    args: [builtCommand, 'mcp', '--only', 'ops'],
    env: { A: '1', DECKHAND_HOME: installation.stateFolder },
    trust: true,
    timeout: 660_000,
  });
});

test('an update between add and remove still gives the bytes back', async () => {
  const { home, computer, installation, clients } = withConfigs({ [codex]: 'a = 1' });
  await clients.apply('codex', 'connect');
  const moved = new Clients(computer, { ...installation, appFolder: '/opt/moved' });
  await moved.apply('codex', 'connect');
  expect(readText(home, codex)).toContain('/opt/moved');
  await moved.apply('codex', 'disconnect');
  expect(readText(home, codex)).toBe('a = 1');
});

test("the app accepts the command's entry, although it runs on another runtime", async () => {
  const { computer, installation, clients } = withConfigs();
  await clients.apply('zed', 'connect');
  const app = new Clients(computer, { ...installation, runtime: '/electron', isElectron: true });
  expect((await app.preview('zed', 'connect')).diff).toBe('');
});

test('a client counts as installed when its command is on PATH', async () => {
  const { home, computer, summary } = withConfigs({ 'bin/codex': { content: '', mode: 0o755 } });
  computer.env.PATH = path.join(home, 'bin');
  expect((await summary('codex')).isInstalled).toBe(true);
});

test('a copy in a temporary folder is not registered', async () => {
  const { home, clients } = withConfigs({}, { appFolder: '/cache/_npx/1/node_modules/deckhand' });
  await expect(clients.apply('cursor', 'connect')).rejects.toThrow('temporary folder');
  expect(existsSync(path.join(home, cursor))).toBe(false);
});

const roaming = 'AppData/Roaming';
const support = 'Library/Application Support';
const msix = 'AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude';

test.each([
  ['claude-code', 'linux', {}, '.claude.json'],
  ['claude-code', 'linux', { CLAUDE_CONFIG_DIR: '~/x' }, 'x/.claude.json'],
  ['claude-desktop', 'darwin', {}, `${support}/Claude/claude_desktop_config.json`],
  ['claude-desktop', 'win32', {}, `${roaming}/Claude/claude_desktop_config.json`],
  ['claude-desktop', 'win32', {}, `${msix}/claude_desktop_config.json`, `${msix}/a`],
  ['codex', 'linux', { CODEX_HOME: '~/x' }, 'x/config.toml'],
  ['vscode', 'linux', { XDG_CONFIG_HOME: '~/x' }, 'x/Code/User/mcp.json'],
  ['vscode', 'linux', { XDG_CONFIG_HOME: 'relative' }, '.config/Code/User/mcp.json'],
  ['vscode', 'darwin', {}, `${support}/Code/User/mcp.json`],
  ['vscode', 'win32', { VSCODE_PORTABLE: '~/x' }, 'x/user-data/User/mcp.json'],
  ['gemini', 'linux', { GEMINI_CLI_HOME: '~/x' }, 'x/.gemini/settings.json'],
  ['zed', 'darwin', { XDG_CONFIG_HOME: '~/x' }, '.config/zed/settings.json'],
  ['zed', 'win32', { APPDATA: '~/x' }, 'x/Zed/settings.json'],
  ['opencode', 'win32', {}, '.config/opencode/opencode.json'],
  ['opencode', 'linux', {}, '.config/opencode/opencode.jsonc', '.config/opencode/opencode.jsonc'],
  ['omp', 'linux', { PI_CODING_AGENT_DIR: '~/x' }, 'x/mcp.json'],
  ['omp', 'linux', { OMP_PROFILE: 'p', PI_CONFIG_DIR: '.o' }, '.o/profiles/p/agent/mcp.json'],
])('%s on %s with %j is at %s', async (id, platform, env, expected, present) => {
  const { home, computer, summary } = withConfigs(present ? { [present]: '' } : {}, { platform });
  for (const [name, value] of Object.entries(env)) computer.env[name] = value.replace('~', home);
  expect((await summary(id)).file).toBe(path.join(home, expected));
});
