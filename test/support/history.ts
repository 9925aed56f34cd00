import { execaSync } from 'execa';
import { commandProject } from './processes.ts';
import { writeFiles } from './world.ts';

/** Runs a script as the user would, beside Deckhand. Returns what it printed. */
export function byHand({ env, project, asUser = [] }, script, cwd = project) {
  const [program, ...args] = [...asUser, 'bash', '-ec', script];
  return execaSync(program, args, { cwd, env, extendEnv: false }).stdout;
}

export function withGitIdentity(world) {
  writeFiles(world.home, { '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n' });
  return world;
}

/** A project that is being recorded, with short ways to change it and to take that back. */
export async function recordedProject(files = {}, setUp = '') {
  const started = await commandProject(files, (world) => byHand(withGitIdentity(world), setUp));
  const { world, agent, run } = started;
  await run('true');
  return {
    ...started,
    control: world.control,
    edit: async (...args) => (await agent.change(...args)).details_ref,
    sh: async (command) => (await run(command)).details_ref,
    hand: (script) => byHand(world, script),
    undo: (ref, extra) => world.control('undo', { ref, scope: 'entry', ...extra }),
    rewind: (ref, extra) => world.control('undo', { ref, scope: 'since', ...extra }),
    entries: async (query) => (await world.control('listHistory', query)).entries,
  };
}
