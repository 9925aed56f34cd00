import { chmodSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { withControl } from '../../main/host/with-control.ts';
import { connectControl } from '../../main/ipc/control-client.ts';
import { builtCommand, repository } from '../../scripts/locations.ts';
import { connectAgent } from './agent.ts';

/** A throwaway home, state folder and git project, cleared away with their host after the test. */
export function createWorld({
  command = [process.execPath, builtCommand],
  env: extraEnv = {},
  folder = realpathSync(mkdtempSync(path.join(tmpdir(), 'deckhand-'))),
} = {}) {
  const home = path.join(folder, 'home');
  const state = path.join(folder, 'state');
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    USERPROFILE: home,
    DECKHAND_HOME: state,
    DECKHAND_HEADLESS: '1',
    // The suite starts the same programs thousands of times.
    NODE_COMPILE_CACHE: path.join(repository, 'node_modules/.cache/compiled'),
    ...extraEnv,
  };
  const agents = [];
  // Nearly every test approves and stops, and a call takes far less time than a process.
  const isPlain = () =>
    command[1] === builtCommand &&
    env.DECKHAND_HOME === state &&
    Object.keys(extraEnv).length === 0;
  mkdirSync(home, { recursive: true });

  const world = {
    folder,
    home,
    state,
    env,
    command,
    project: makeProject('project'),
    makeProject,

    /** Runs `deckhand` with these arguments. A failure is a result, not an exception. */
    cli: (...args) => world.cliWith({}, ...args),
    cliWith: (options, ...args) =>
      execa(command[0], [...command.slice(1), ...args], {
        env,
        extendEnv: false,
        cwd: folder,
        reject: false,
        ...options,
      }),

    /** The control API, as the window and the command line use it, with or without a host. */
    control: (name, input = {}) => withControl(state, (control) => control(name, input)),

    async approve(root, level = 'write', ...flags) {
      if (flags.length === 0 && isPlain()) {
        const grant = { folder: root, grantee: { kind: 'own' }, level, includeOwn: true };
        await world.control('setGrant', grant);
        return;
      }
      const result = await world.cli('roots', 'add', root, '--access', level, ...flags);
      expect(result.exitCode, result.stderr).toBe(0);
    },

    status: async () => JSON.parse((await world.cli('status', '--json')).stdout),

    /** Waits for a request of this kind, and gives it. */
    async request(kind) {
      const find = async () => (await world.status()).requests?.find((each) => each.kind === kind);
      await expect.poll(find).toBeDefined();
      return find();
    },

    async allow(kind, ...flags) {
      const result = await world.cli('allow', (await world.request(kind)).id, ...flags);
      expect(result.exitCode, result.stderr).toBe(0);
      return result.stdout;
    },

    /** Starts a real bridge under an SDK client. See `connectAgent` for the options. */
    async connect(options = {}) {
      const agent = await connectAgent({
        command,
        cwd: world.project,
        ...options,
        env: { ...env, ...options.env },
      });
      agents.push(agent);
      return agent;
    },

    async killHost() {
      const { pid } = await world.status();
      process.kill(pid, 'SIGKILL');
      await expect.poll(async () => (await world.status()).pid).not.toBe(pid);
    },
  };

  function makeProject(name, files = {}) {
    const project = path.join(folder, name);
    mkdirSync(path.join(project, '.git'), { recursive: true });
    writeFiles(project, files);
    return project;
  }

  onTestFinished(async () => {
    await Promise.all(agents.map((agent) => agent.close()));
    if (isPlain()) await (await connectControl(state))?.stopHost('stopped');
    else await world.cli('stop');
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  return world;
}

/** The usual start: a project with these files, approved at `level`, and an agent in it. */
export async function approvedProject(files = {}, level = 'write', prepare = (_world) => {}) {
  const world = createWorld();
  writeFiles(world.project, files);
  prepare(world);
  await world.approve(world.project, level);
  return { world, project: world.project, agent: await world.connect() };
}

/** Each value is the content, or `{ content, mode }`. */
export function writeFiles(root, files) {
  for (const [name, value] of Object.entries(files)) {
    const file = path.join(root, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, value.content ?? value);
    if (value.mode) chmodSync(file, value.mode);
  }
}
