import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { hidingChildren, uniqueSleep } from '../../../support/processes.ts';
import { sandboxedProject } from '../../../support/sandbox.ts';

describe.runIf(process.platform === 'linux')('in the sandbox', () => {
  test.each(['../tree', '.claude/worktrees/tree'])(
    "git commits in the worktree %s, and its repository's hooks and config stay closed",
    async (place) => {
      const { world, hand, project } = await sandboxedProject({ '.env': 'hunter2' });
      hand(`git worktree add -q ${place}`);
      const agent = await world.connect({ cwd: path.resolve(project, place) });
      const run = (command) => agent.call('shell_run', { command });
      const result = await run('echo new > new.txt && git add -A && git commit -qm New');
      expect(result).toMatchObject({ exit_code: 0, stderr: { text: '' } });
      expect(hand('git log -1 --format=%s tree')).toBe('New');
      expect((await run(`cat ${project}/.env`)).stdout.text).not.toContain('hunter2');
      for (const file of ['hooks/pre-commit', 'config'])
        expect((await run(`echo x >> ${project}/.git/${file}`)).sandbox, file).toContain(
          'writes only',
        );
      const pointers = [
        '.git',
        `${project}/.git/commondir`,
        `${project}/.git/worktrees/tree/commondir`,
      ];
      expect((await run(`echo x | tee ${pointers.join(' ')}`)).held).toHaveLength(3);
      expect(hand(`git -C ${place} log -1 --format=%s`)).toBe('New');
    },
  );

  test('the doctor finds the stand-ins that 0.1.0 left in a copied project', async () => {
    const { world, hand } = await sandboxedProject();
    expect((await world.cli('doctor')).stdout).not.toContain('.mcp.json');
    hand('mkdir .mcp.json .vscode; echo . > .git/commondir');
    expect((await world.cli('doctor')).stdout).toMatch(/\.mcp\.json[^]*\.vscode[^]*commondir/);
  });

  test('the instructions state the level', async () => {
    const { agent } = await sandboxedProject();
    expect(agent.client.getInstructions()).toMatch(/level is sandboxed.*unsandboxed: true/);
  });

  test('exit codes, signals, arguments and input come through as they are', async () => {
    const { run, agent } = await sandboxedProject();
    const plain = await run('echo out; echo err >&2; exit 7');
    expect(plain).toMatchObject({
      exit_code: 7,
      stdout: { text: 'out\n' },
      stderr: { text: 'err\n' },
    });
    expect(plain).not.toHaveProperty('background');
    expect(plain).not.toHaveProperty('sandbox');
    expect(await run('kill -9 $$')).toMatchObject({ exit_code: 137, stderr: { text: '' } });
    const args = ['a b', `'"$HOME`, 'x=y', ''];
    const python = await agent.call('run_python', {
      code: 'import json, sys; print(json.dumps(sys.argv[1:]))',
      args,
    });
    expect(JSON.parse(python.stdout.text)).toEqual(args);
    const job = await agent.call('job_start', { command: 'exit 5', wait_ms: 10_000 });
    expect(job).toMatchObject({ running: false, exit_code: 5 });
  });

  test.each(['its connection', 'a killed host'])(
    'background children run on, and end with %s',
    async (cause) => {
      const { run, agent, world } = await sandboxedProject();
      const sleep = uniqueSleep();
      const result = await run(`${hidingChildren(sleep.command)}; exit 3`);
      expect(result).toMatchObject({ exit_code: 3, background: true });
      await expect.poll(sleep.count).toBe(3);
      await (cause === 'a killed host' ? world.killHost() : agent.close());
      await expect.poll(sleep.count).toBe(0);
    },
  );

  test('a timeout and job_kill end the whole tree, and let it clean up first', async () => {
    const { run, agent, project } = await sandboxedProject();
    const sleep = uniqueSleep();
    const command = `trap 'sleep 0.1; echo done > cleaned; exit' TERM; ${hidingChildren(sleep.command)}; echo ready; ${sleep.command} & wait`;
    const { job_id } = await agent.call('job_start', { command, wait_for: 'ready' });
    await expect.poll(sleep.count).toBe(4);
    await agent.call('job_kill', { job_id });
    expect(sleep.count()).toBe(0);
    expect(existsSync(path.join(project, 'cleaned'))).toBe(true);
    expect(await run(command, { timeout_ms: 500 })).toMatchObject({ timed_out: true });
    expect(sleep.count()).toBe(0);
  });

  test('a terminal takes input, and Ctrl-C reaches the program once and nothing else', async () => {
    const { agent, project } = await sandboxedProject({
      'ask.py': `import time
try:
    print('ready'); time.sleep(100)
except KeyboardInterrupt:
    print('interrupted')
open('answer', 'w').write(open('/dev/tty').readline())
print('waiting'); time.sleep(100)`,
    });
    const start = { command: 'python3 ask.py', pty: true, wait_for: 'ready' };
    const { job_id } = await agent.call('job_start', start);
    const type = (text, wait_for) => agent.call('job_input', { job_id, text, wait_for });
    expect(await type('\u0003', 'interrupted')).toMatchObject({ matched: true, running: true });
    expect(await type('yes\r', 'waiting')).toMatchObject({ matched: true });
    expect(readFileSync(path.join(project, 'answer'), 'utf8')).toBe('yes\n');
    await type('\u0003');
    expect(await agent.call('job_wait', { job_id })).toMatchObject({ exit_code: 130 });
  });

  test('an interactive shell has job control', async () => {
    const { agent } = await sandboxedProject();
    const start = { command: 'PS1=ready bash --norc', pty: true, wait_for: 'ready' };
    const { job_id } = await agent.call('job_start', start);
    const text = `python3 -c 'import time; print(6 * 7); time.sleep(100)'\r`;
    await agent.call('job_input', { job_id, text, wait_for: '42' });
    await agent.call('job_input', { job_id, text: '\u0003', wait_for: 'Interrupt\\s+ready' });
    await agent.call('job_input', { job_id, text: 'exit 4\r' });
    const ended = await agent.call('job_wait', { job_id });
    expect(ended.exit_code).toBe(4);
    expect(ended.output_tail).not.toContain('bash:');
  });
});
