import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import { expect } from 'vitest';
import { z } from 'zod';
import { createWorld, writeFiles } from './world.ts';

const fixtureFile = path.join(import.meta.dirname, '../servers/project/fixtures/server.cjs');

/** An entry for the fixture server. See there for the options. */
export const fixture = (options = {}, { args = [], ...fields } = {}) => ({
  command: process.execPath,
  args: [fixtureFile, JSON.stringify(options), ...args],
  ...fields,
});

/** The same with a copy of its script in the project, where a sandbox can see it. */
export function fixtureIn(project, options) {
  const entry = fixture(options);
  writeFiles(project, { 'server.cjs': readFileSync(fixtureFile) });
  return { ...entry, args: entry.args.with(0, 'server.cjs') };
}

export const manifestOf = (project) => path.join(project, '.agents', 'mcp.json');

export function writeManifest(project, mcpServers) {
  writeFiles(project, { '.agents/mcp.json': JSON.stringify({ mcpServers }, null, 2) });
}

export async function trust(world, project = world.project) {
  const result = await world.cli('trust', project, '--yes');
  expect(result.exitCode, result.stderr).toBe(0);
  return result.stdout;
}

/** Gives a project these servers, approved and trusted. */
export async function allow(world, servers, project = world.project) {
  writeManifest(project, servers);
  await world.approve(project, 'full');
  await trust(world, project);
}

/** A world whose project has the servers that `make(world)` returns, and an agent in it. */
export async function mounted(make, agentOptions) {
  const world = mountWorld();
  await allow(world, make(world));
  const agent = await world.connect(agentOptions);
  await agent.client.listTools();
  return { world, agent };
}

/** `notes` is a file for fixture servers to write to, and `noted()` its lines. */
export function mountWorld(world = createWorld()) {
  const notes = path.join(world.folder, 'notes');
  const { control } = world;
  return {
    ...world,
    control,
    notes,
    noted: () => (existsSync(notes) ? readFileSync(notes, 'utf8').trim().split('\n') : []),
    /** The first connection's servers, by name. */
    async servers(folder = world.project) {
      const { connections } = await control('describeProject', { folder });
      return Object.fromEntries(connections[0]?.servers.map((each) => [each.name, each]) ?? []);
    },
  };
}

export async function mountedTools({ client }) {
  const { tools } = await client.listTools();
  return tools.map(({ name }) => name).filter((name) => name.startsWith('mcp__'));
}

/** A result as it came, with nothing dropped by the SDK's schemas. */
export const ask = (client, method, params, options) =>
  client.request({ method, params }, z.looseObject({}), options);

/** Collects the notifications that a client has no handler for. */
export function notificationsOf(client) {
  const heard = [];
  client.removeNotificationHandler('notifications/progress');
  client.fallbackNotificationHandler = async (notification) => void heard.push(notification);
  return (method) => heard.filter((each) => each.method === `notifications/${method}`);
}

/** The pids of live processes with `word` in their command line. Linux only. */
export function processesWith(word) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(word);
    } catch {
      return false;
    }
  });
}

/** The files in a folder that hold any of these texts. */
export function filesHolding(folder, texts) {
  const patterns = texts.flatMap((each) => ['-e', each]);
  return execaSync('grep', ['-rlF', ...patterns, folder], { reject: false })
    .stdout.split('\n')
    .filter(Boolean);
}
