import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { proveConfinement } from '../../../../main/core/exec/sandbox/self-test.ts';
import { builtCommand } from '../../../../scripts/locations.ts';
import {
  fixture,
  mountedTools,
  mountWorld,
  trust,
  writeManifest,
} from '../../../support/mounts.ts';
import { uniqueSleep } from '../../../support/processes.ts';
import { sandboxedProject } from '../../../support/sandbox.ts';
import { createWorld } from '../../../support/world.ts';

/** Runs `deckhand` on the same state folder, as on a computer with these changes. */
function elsewhere(world, ...changes) {
  const wrapper = ['bwrap', '--unshare-user', '--dev-bind', '/', '/', ...changes];
  const env = { DECKHAND_HOME: world.state };
  return createWorld({ command: [...wrapper, process.execPath, builtCommand], env });
}

test('the self-test fails where nothing confines a program, and names all that got through', async () => {
  await expect(
    proveConfinement(
      async ({ request: { program, args, cwd } }) => (await execa(program, args, { cwd })).stdout,
    ),
  ).rejects.toThrow(
    /could write outside.*protected path.*another folder.*secret file.*move.*loopback/,
  );
});

describe.runIf(process.platform === 'linux')('the level sandboxed', () => {
  test('is what a command asks for, and doctor says that it works', async () => {
    const world = createWorld();
    const agent = await world.connect();
    const result = await agent.call('shell_run', { command: 'true' });
    expect(result.error).toContain('--access sandboxed');
    expect((await world.status()).requests).toMatchObject([{ level: 'sandboxed' }]);
    expect((await world.cli('doctor')).stdout).toContain('passed its self-test');
    const approval = await world.cli('roots', 'add', world.project, '--access', 'sandboxed');
    expect(approval.stdout).toContain('sandboxed access');
  });

  test.each([
    ['bubblewrap is not installed', ['--ro-bind', '/dev/null', '/usr/bin/bwrap']],
    ['self-test failed', ['--unshare-pid', '--proc', '/proc', '--disable-userns']],
  ])('where %s, says so and runs nothing', async (why, changes) => {
    const world = createWorld();
    await world.approve(world.project, 'sandboxed');
    const needsCommandLevel = elsewhere(world, ...changes);
    expect((await needsCommandLevel.cli('doctor')).stdout).toMatch(
      new RegExp(`${why}.*no command runs in`),
    );
    const refusal = await needsCommandLevel.cli(
      'roots',
      'add',
      needsCommandLevel.project,
      '--access',
      'sandboxed',
    );
    expect(refusal).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(why) });

    const agent = await needsCommandLevel.connect({ cwd: world.project });
    for (const tool of ['shell_run', 'job_start']) {
      const result = await agent.call(tool, { command: 'touch ran' });
      expect(result).toMatchObject({ code: 'unsupported', error: expect.stringContaining(why) });
    }
    expect(existsSync(path.join(world.project, 'ran'))).toBe(false);
    const asking = await (await needsCommandLevel.connect()).call('shell_run', { command: 'true' });
    expect(asking.code).toBe('approval_required');
    expect(asking.error).toMatch(new RegExp(`${why}.*--access full`));
  });

  test('a job needs the level that it was started with', async () => {
    const { world, project, agent } = await sandboxedProject();
    const sleep = uniqueSleep();
    const confined = await agent.call('job_start', { command: sleep.command });
    await world.approve(project, 'full');
    const free = await agent.call('job_start', { command: sleep.command });
    await expect.poll(sleep.count).toBe(2);
    await world.approve(project, 'sandboxed');
    await expect.poll(sleep.count).toBe(1);
    expect((await agent.call('job_status', { job_id: free.job_id })).isError).toBe(true);
    expect((await agent.call('job_list', {})).jobs).toMatchObject([
      { job_id: confined.job_id, running: true },
    ]);
  });

  test.each([
    [
      'another of its roots is revoked',
      ({ world, outside }) => world.cli('roots', 'remove', outside),
    ],
    [
      'an inner folder becomes read-only',
      ({ world, project }) => world.approve(`${project}/a`, 'read'),
    ],
  ])('what runs in a sandbox ends when %s', async (_, narrow) => {
    const started = await sandboxedProject({ 'a/file': '' });
    const { world, outside, project, agent, run } = started;
    await world.approve(outside, 'write', '--for', project);
    const sleep = uniqueSleep();
    await agent.call('job_start', { command: sleep.command });
    await run(`${sleep.command} &`);
    await world.approve(world.makeProject('unrelated'), 'read');
    await expect.poll(sleep.count).toBe(2);
    await narrow(started);
    await expect.poll(sleep.count).toBe(0);
  });

  test("a failed job's status names the sandbox", async () => {
    const { agent } = await sandboxedProject();
    const job = await agent.call('job_start', { command: 'touch ../x', wait_ms: 20_000 });
    expect(job).toMatchObject({ exit_code: 1, sandbox: expect.stringContaining('writes only') });
  });

  test("a project's servers are confined, and keep their entry's own variables", async () => {
    const world = mountWorld();
    const { project, notes } = world;
    const { command, args } = fixture();
    writeManifest(project, {
      good: {
        command: 'sh',
        args: ['-c', 'printenv API_KEY DENO_DIR > seen; exec "$@"', 'sh', command, ...args],
        env: { API_KEY: 'mine', DENO_DIR: 'here' },
      },
      bad: { command: 'touch', args: [notes] },
    });
    await world.approve(project, 'sandboxed');
    await world.approve(path.dirname(args[0]), 'read', '--for', project);
    const agent = await world.connect();
    await expect
      .poll(async () => (await world.cli('status')).stdout)
      .toContain('wants to mount the server good');
    await trust(world);
    await expect.poll(async () => (await mountedTools(agent)).length).toBeGreaterThan(0);
    expect(readFileSync(path.join(project, 'seen'), 'utf8')).toBe('mine\nhere\n');
    await expect.poll(async () => (await world.servers()).bad.problem).toContain('The sandbox');
    expect(existsSync(notes)).toBe(false);
  });
});
