import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { removeTree } from '../../main/core/disk/remove-tree.ts';
import { readMarkedProcesses } from '../../main/core/exec/process/process-table.ts';
import { uniqueSleep } from '../support/processes.ts';
import { read, write } from '../support/steps.ts';
import { approvedProject, createWorld, writeFiles } from '../support/world.ts';

describe.runIf(process.platform === 'linux')('the host under strain', () => {
  test.runIf(process.getuid?.() === 0 && existsSync('/dev/fuse'))(
    'a folder that hangs holds up only the calls into it, which can be cancelled',
    async () => {
      const world = createWorld();
      const [source, mount] = [
        world.makeProject('source', { a: 'A' }),
        path.join(world.folder, 'mount'),
      ];
      mkdirSync(mount);
      const daemon = spawn('bindfs', ['-f', source, mount], { stdio: 'ignore' });
      onTestFinished(() => {
        daemon.kill('SIGCONT');
        execaSync('umount', ['--lazy', mount]);
        daemon.kill();
      });
      await expect.poll(() => existsSync(`${mount}/a`)).toBe(true);
      for (const folder of [world.project, mount]) await world.approve(folder, 'full');
      const [stuck, other] = [await world.connect({ cwd: mount }), await world.connect()];
      await stuck.change([write('b', 'B')]);
      await stuck.call('shell_run', { command: 'true' });

      daemon.kill('SIGSTOP');
      const cancel = new AbortController();
      const cancelled = stuck
        .call(
          'ops_batch',
          { steps: [write('c', '')], idempotency_key: 'k' },
          { signal: cancel.signal },
        )
        .catch(() => 'cancelled');
      const waiting = stuck.read([read('a')]);
      expect((await other.call('shell_run', { command: 'sleep 1; touch x' })).changed).toEqual([
        'x',
      ]);
      cancel.abort();
      for (const args of [
        ['roots', 'list'],
        ['servers', 'list'],
        ['history', '--all'],
      ])
        expect((await world.cli(...args)).exitCode).toBe(0);
      daemon.kill('SIGCONT');
      expect([
        await cancelled,
        (await waiting).preview[0].value,
        existsSync(`${source}/c`),
      ]).toEqual(['cancelled', 'A', false]);
      expect((await world.control('listHistory', { kind: 'outside' })).entries).toEqual([]);

      daemon.kill('SIGSTOP');
      expect((await world.cli('pause')).exitCode).toBe(0);
      expect((await other.read([read('x')])).code).toBe('paused');
    },
  );

  test('revoking a root ends all its jobs, and says why', async () => {
    const { world, agent, project } = await approvedProject({}, 'full');
    const { command, count } = uniqueSleep();
    await Promise.all(
      Array.from({ length: 12 }, (_, index) =>
        agent.call('job_start', {
          command: `trap '' TERM; setsid ${command} & ${command}`,
          pty: index % 2 === 0,
        }),
      ),
    );
    await world.control('revokeGrants', { folder: project });
    await expect
      .poll(async () => new Set((await world.control('listJobs')).map(({ killedBy }) => killedBy)))
      .toEqual(new Set(['revoked access']));
    await expect.poll(count).toBe(0);
  });

  test('trees that end together share one scan of the processes', async () => {
    const tables = await Promise.all(Array.from({ length: 500 }, readMarkedProcesses));
    expect(new Set(tables).size).toBe(1);
  });

  test('a log that nobody reads keeps no host from starting', async () => {
    const { world, agent } = await approvedProject({}, 'full');
    const { job_id } = await agent.call('job_start', { command: 'seq 500000', wait_ms: 30_000 });
    await agent.close();
    await world.cli('stop');
    const [program, ...args] = world.command;
    const pager = spawn(program, [...args, 'jobs', 'log', job_id], { env: world.env });
    onTestFinished(() => void pager.kill());
    await once(pager.stdout, 'readable');
    expect((await (await world.connect()).call('job_list', {})).isError).toBe(false);
  });

  test('a host whose state folder is deleted ends, with its jobs, and grants nothing', async () => {
    const { world, agent } = await approvedProject({ a: 'A' }, 'full');
    const job = await agent.call('job_start', { command: 'sleep 600' });
    const { pid } = await world.status();
    rmSync(world.state, { recursive: true, maxRetries: 3 });
    expect((await agent.read([read('a')])).isError).toBe(true);
    await expect
      .poll(() => [pid, job.pid].filter((each) => existsSync(`/proc/${each}/cwd`)))
      .toEqual([]);
    expect((await (await world.connect()).read([read('a')])).code).toBe('approval_required');
  });

  test('a job outlives a damaged database, and can be listed and killed', async () => {
    const { world, agent } = await approvedProject({}, 'full');
    const { job_id } = await agent.call('job_start', { command: 'sleep 600' });
    await agent.close();
    await world.cli('stop');
    const file = path.join(world.state, 'deckhand.db');
    writeFileSync(file, readFileSync(file).fill(7, 0, 4096));
    expect((await world.cli('jobs', 'list')).stdout).toMatch(new RegExp(`${job_id} +running`));
    expect((await world.cli('jobs', 'kill', job_id)).stdout).toContain('killed');
  });

  test("a cache with read-only folders, as Go's has, is cleared", async () => {
    const { folder } = createWorld();
    writeFiles(folder, { 'cache/mod/a/file': '' });
    execaSync('chmod', ['-R', 'a-w', `${folder}/cache`]);
    await removeTree(`${folder}/cache`);
    expect(existsSync(`${folder}/cache`)).toBe(false);
  });
});
