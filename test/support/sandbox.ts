import { once } from 'node:events';
import { cpSync, mkdirSync, realpathSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { execaSync } from 'execa';
import { onTestFinished } from 'vitest';
import { builtCommand } from '../../scripts/locations.ts';
import { byHand, withGitIdentity } from './history.ts';
import { createWorld, writeFiles } from './world.ts';

export const nobody = 65_534;
export const users = {
  'this user': createWorld,
  ...(process.getuid?.() === 0 && { nobody: worldOfNobody }),
};

/** Root's own Node may lie where nobody else can reach it, so this world has a copy. */
function worldOfNobody(options) {
  const command = [];
  const world = createWorld({ command, env: { ...options?.env, OPENSSL_CONF: '/dev/null' } });
  const node = path.join(world.folder, 'node/bin/node');
  cpSync(process.execPath, node);
  const { sharedObjects } = process.report.getReport();
  for (const library of sharedObjects.filter((each) => /^\/(?!lib|usr).*\.so\b/.test(each))) {
    const copy = path.join(world.folder, 'node/lib', path.basename(library));
    cpSync(realpathSync(library), copy);
  }
  const ids = [`--reuid=${nobody}`, `--regid=${nobody}`, '--clear-groups'];
  command.push('setpriv', ...ids, node, builtCommand);
  return {
    ...world,
    asUser: ['setpriv', ...ids],
    prepare: () => execaSync('chown', ['-R', `${nobody}:${nobody}`, world.folder]),
  };
}

/** A real repository with one commit, approved as `sandboxed`, and an agent in it. */
export async function sandboxedProject(files = {}, world = createWorld(), setUp = '') {
  const { project } = withGitIdentity(world);
  rmSync(path.join(project, '.git'), { recursive: true });
  writeFiles(project, { 'readme.txt': 'hello\n', '.gitignore': '.env\nnode_modules\n', ...files });
  world.prepare?.();
  byHand(world, `git init -qb main; git add .; git commit -qm Start; ${setUp}`);
  const outside = path.join(world.folder, 'outside');
  mkdirSync(outside);
  world.prepare?.();
  await world.approve(project, 'sandboxed');
  onTestFinished(async () => {
    if (world.prepare) await world.cli('roots', 'remove', project);
    else await world.control('revokeGrants', { folder: project }).catch(() => undefined);
  });
  const agent = await world.connect();
  return {
    world,
    project,
    outside,
    agent,
    run: (command, extra) => agent.call('shell_run', { command, ...extra }),
    /** As the user whose world it is. */
    hand: (script) => byHand(world, script),
  };
}

/** A web server on this computer's loopback, which notes what it is asked for. */
export async function mockServer(reply = 'from outside') {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    response.end(reply);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { server, asked, port: server.address().port };
}
