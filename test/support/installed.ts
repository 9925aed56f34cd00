import { chmodSync, existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { readText, snapshot } from './files.ts';
import { replace, undo } from './steps.ts';
import { writeFiles } from './world.ts';

/** A folder outside the checkout, with a space in its name, that any user can read. */
export function installFolder() {
  const folder = realpathSync(mkdtempSync(path.join(tmpdir(), 'deckhand installed-')));
  chmodSync(folder, 0o755);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const sources = { 'a.js': '// TODO one\n', 'b.js': '// FIXME two\n// TODO three\n' };

/** Approves the project for commands. Revoking it afterwards ends the jobs that are left. */
export async function approveSources(world) {
  writeFiles(world.project, sources);
  await world.approve(world.project, 'full');
  onTestFinished(async () => {
    await world.cli('roots', 'remove', world.project);
  });
}

/** Searches, edits, resends and undoes in a project that holds `sources`. */
export async function doMainJob(agent, project) {
  const before = snapshot(project);
  const found = await agent.read([{ op: 'grep_many', patterns: ['TODO', 'FIXME'] }]);
  expect(found.preview, JSON.stringify(found)).toEqual({
    TODO: [
      ['a.js', 1],
      ['b.js', 2],
    ],
    FIXME: [['b.js', 1]],
  });

  const steps = found.preview.TODO.map(([file]) => replace(file, 'TODO', 'DONE'));
  const key = { idempotency_key: found.details_ref };
  const edited = await agent.change(steps, key);
  expect(await agent.change(steps, key)).toEqual({ ...edited, deduplicated: true });
  expect(readText(project, 'b.js')).toBe('// FIXME two\n// DONE three\n');

  await agent.change([undo(edited)]);
  expect(snapshot(project)).toEqual(before);
}

/** A command wrecks the project, an editor saves a file, and one rewind takes both back. */
export async function rewindCommand(world, agent) {
  const before = snapshot(world.project);
  const { details_ref } = await agent.call('shell_run', { command: ': >a.js; echo >new.js' });
  writeFiles(world.project, { 'b.js': 'saved' });
  expect((await world.cli('rewind', details_ref, '--yes')).stderr).toBe('');
  expect(snapshot(world.project)).toEqual(before);
}

/** Starts a job on a terminal. The returned function types into it, and sees it end. */
export async function startAskingJob(agent) {
  const command = 'test -t 0 && read -p "Name? " name && echo "Hello $name"';
  const started = await agent.call('job_start', {
    command,
    pty: true,
    wait_for: 'Name',
    wait_ms: 60_000,
  });
  expect(started, JSON.stringify(started)).toMatchObject({ matched: true });
  return async (answering = agent) => {
    const { job_id } = started;
    await answering.call('job_input', { job_id, text: 'Ada\r' });
    expect(await answering.call('job_wait', { job_id })).toMatchObject({
      exit_code: 0,
      output_tail: expect.stringContaining('Hello Ada'),
    });
  };
}

/** Has Deckhand register itself, and returns options for `world.connect` that use the entry. */
export async function registeredEntry(world) {
  expect((await world.cli('clients', 'add', 'cursor')).stderr).toBe('');
  const { command, args, env } = JSON.parse(readText(world.home, '.cursor/mcp.json')).mcpServers
    .deckhand;
  return { command: [command, ...args.slice(0, -1)], env };
}

/** The sandbox needs a gateway program that the package must carry. */
export async function runSandboxed(world, agent) {
  await world.approve(world.project, 'sandboxed');
  const result = await agent.call('shell_run', {
    command: 'echo in > in.txt; echo out > ~/out.txt',
  });
  expect(result).toMatchObject({ isError: false, exit_code: 0 });
  expect(readText(world.project, 'in.txt')).toBe('in\n');
  expect(existsSync(path.join(world.home, 'out.txt'))).toBe(false);
}
