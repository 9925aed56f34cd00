import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { plainOutput } from '../../../main/core/text/plain-output.ts';
import { readText } from '../../support/files.ts';
import { byHand, withGitIdentity } from '../../support/history.ts';
import { approvedProject, writeFiles } from '../../support/world.ts';

test.each([
  ['a\r\nb\n', 'a\r\nb\n'],
  ['10%\r\u001B[K100%\r\n\u001B[31mred\u001B[0m', '100%\r\nred'],
  ['top\na 1\nb 1\n\u001B[2Aa 2\nb 2\n', 'top\na 2\nb 2\n'],
  ['ab\bc\u001B]0;title\u0007\r', 'ac'],
])('output is shown as a terminal would leave it: %j', (raw, shown) => {
  expect(plainOutput(raw)).toBe(shown);
});

describe.skipIf(process.platform === 'win32')('a command', () => {
  test('waits for no editor, and its progress is cleaned up', async () => {
    const { world } = await approvedProject({ a: '1' }, 'full');
    byHand(
      withGitIdentity(world),
      'git init -qb main; git add .; git commit -qm 1; git branch b; echo 2 > a; git commit -qam 2; git switch -q b; echo 3 > a; git commit -qam 3; git rebase main || git add a',
    );
    const agent = await world.connect({ env: { EDITOR: 'sleep 60 #', GIT_EDITOR: 'sleep 60 #' } });
    expect(
      (await agent.call('shell_run', { command: 'git rebase --continue', timeout_ms: 20_000 }))
        .exit_code,
    ).toBe(0);
    const command = String.raw`for i in {1..100}; do printf '\r\e[K%s%%' $i; done; printf '\n\e[31mred\e[0m\n'`;
    const { stdout } = await agent.call('shell_run', { command });
    expect(stdout.text).toBe('100%\nred\n');
    expect(readText(stdout.full_output_path)).toContain('\u001B[K57%');
    await agent.call('job_start', { name: 'build', command, wait_for: '^red$' });
    expect((await agent.call('job_wait', { job_id: 'build' })).output_tail).toBe('100%\nred\n');
  });

  test("has the profile's PATH after the client's own additions, as the profile is when it connects", async () => {
    const { world } = await approvedProject({}, 'full');
    const variables = async (profile) => {
      writeFiles(world.home, { '.bash_profile': profile });
      const agent = await world.connect({
        env: { SHELL: '/bin/bash', PATH: '/venv:/usr/bin:/bin' },
      });
      return (await agent.call('shell_run', { command: 'echo $PATH $MODE' })).stdout.text;
    };
    expect(await variables('PATH=/nvm:/usr/bin; export MODE=old')).toBe(
      '/venv:/nvm:/usr/bin:/bin old\n',
    );
    expect(await variables('PATH=/new:/usr/bin; export MODE=new')).toBe(
      '/venv:/new:/usr/bin:/bin new\n',
    );
  });

  test('in Python can have a pool of spawned processes', async () => {
    const { agent } = await approvedProject({ 'own.py': 'base = 10' }, 'full');
    const code = `import multiprocessing, own\ndef add(n): return own.base + n\nif __name__ == '__main__':\n  with multiprocessing.get_context('spawn').Pool(2) as pool: print(pool.map(add, [1, 2]), __file__)`;
    const [, sums, file] = /(.*\]) (.*)/.exec(
      (await agent.call('run_python', { code })).stdout.text,
    );
    expect([sums, existsSync(file)]).toEqual(['[11, 12]', false]);
  });

  test.runIf(process.platform === 'linux')(
    'that ends in time while the host is stopped gives its real result',
    async () => {
      const { agent } = await approvedProject({}, 'full');
      // The subshell wakes the host once the time-out has passed.
      const command = 'kill -STOP $PPID; (sleep 1; kill -CONT $PPID) >/dev/null 2>&1 & exit 3';
      expect((await agent.call('shell_run', { command, timeout_ms: 500 })).exit_code).toBe(3);
    },
  );
});

test('locks of different names wait for each other where their paths meet', async () => {
  const { agent, world } = await approvedProject();
  const other = await world.connect();
  const { token } = await agent.call('lock_acquire', { name: 'a', paths: ['src', 'docs/*.md'] });
  const take = (name, glob, extra) => other.call('lock_acquire', { name, paths: [glob], ...extra });
  for (const glob of ['src', 'src/a.ts', '*.ts', 'docs'])
    expect((await take('b', glob)).code, glob).toBe('locked');
  for (const [index, glob] of ['lib', 'docs/*.png'].entries())
    expect((await take(`c${index}`, glob)).isError, glob).toBe(false);
  const waiting = take('b', 'src', { wait_ms: 30_000 });
  await agent.call('lock_release', { name: 'a', token });
  expect((await waiting).name).toBe('b');
});
