import { mkdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import { onTestFinished } from 'vitest';
import { createWorld, writeFiles } from './world.ts';

const identity = '[user]\nname = Test\nemail = test@example.com\n';

/** A real repository with one commit, approved as `sandboxed`, and an agent in it. */
export async function sandboxedProject(files = {}, world = createWorld()) {
  const { project, home, env } = world;
  const git = (...args) => execaSync('git', args, { cwd: project, env, extendEnv: false }).stdout;
  writeFiles(home, { '.gitconfig': identity });
  rmSync(path.join(project, '.git'), { recursive: true });
  writeFiles(project, { 'readme.txt': 'hello\n', '.gitignore': '.env\nnode_modules\n', ...files });
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'Start');
  const outside = path.join(world.folder, 'outside');
  mkdirSync(outside);
  await world.prepare?.();
  await world.approve(project, 'sandboxed');
  onTestFinished(async () => {
    await world.cli('roots', 'remove', project);
  });
  const agent = await world.connect();
  const run = (command, extra) => agent.call('shell_run', { command, ...extra });
  return { world, project, outside, agent, run, git };
}
