import { once } from 'node:events';
import { chmodSync, existsSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { selfRunningNames } from '../../../../main/core/access/protected-paths.ts';
import { readText } from '../../../support/files.ts';
import { mockServer, nobody, sandboxedProject, users } from '../../../support/sandbox.ts';
import { writeFiles } from '../../../support/world.ts';

describe.runIf(process.platform === 'linux').each(Object.keys(users))('as %s', (user) => {
  async function start(files, options, setUp) {
    const started = await sandboxedProject(files, users[user](options), setUp);
    const { world, run } = started;
    return {
      ...started,
      write: (folder, more) => {
        writeFiles(folder, more);
        world.prepare?.();
      },
      /** The command must fail, and the result must lay that at the sandbox's door. */
      refused: async (command) => {
        const result = await run(command);
        expect(result.exit_code, command).toBeGreaterThan(0);
        expect(result.sandbox, `${command}: ${result.stderr.text}`).toContain('sandbox');
        expect(result.stdout.text, command).not.toContain('hunter2');
      },
      /** These paths must be held, and are then refused. */
      held: async (command, ...paths) => {
        const { held, sandbox } = await run(command);
        expect(held, command).toEqual(paths.toSorted());
        await world.control('refuseRequest', { id: /allow (\w+)/.exec(sandbox)[1] });
      },
    };
  }

  test('it writes only in the writable roots, and its own home and /tmp', async () => {
    const { world, project, outside, run, refused, write } = await start({ 'a/vendor/v': 'v' });
    const shared = path.join(world.folder, 'shared');
    write(shared, { file: '' });
    await world.approve(shared, 'write', '--for', project);
    await world.approve(path.join(project, 'a/vendor'), 'read');

    const allowed = await run(
      `touch new a/new ${shared}/new ~/own /tmp/own-$$ && mv new a/moved && id -u`,
    );
    expect(Number(allowed.stdout?.text), allowed.error).toBe(
      user === 'nobody' ? nobody : process.getuid(),
    );
    for (const folder of [outside, world.folder, 'a/vendor', '/usr', ''])
      await refused(`touch ${folder}/x`);
    await refused(`ln -s ${outside} link && touch link/x`);
    await refused('mv a b');
    await refused('rm -r a/vendor');
    expect((await run(`mount -o remount,rw /usr || unshare -Urm true`)).exit_code).toBeGreaterThan(
      0,
    );
    expect((await run('test -w /proc/sys/kernel/core_pattern')).exit_code).toBe(1);
    expect([`${outside}/x`, `${world.home}/own`].filter(existsSync)).toEqual([]);
    expect(readText(project, 'a/vendor/v')).toBe('v');
  });

  test('it sees no secret, no other project, and nothing else of the home folder', async () => {
    const { world, project, run, refused, write } = await start({ '.env.example': 'sample' });
    await run('true');
    const other = world.makeProject('other');
    const deep = `${'d/'.repeat(300)}.env`;
    write(project, { '.env': 'hunter2', 'a/b/c/Server.PEM': 'hunter2', [deep]: 'hunter2' });
    write(world.home, { '.pgpass': 'hunter2', 'notes.txt': 'hunter2' });
    write(other, { '.env': 'hunter2', 'code.js': 'hunter2' });
    write(world.state, { note: 'hunter2' });
    symlinkSync('.env.loop', path.join(project, '.env.loop'));
    await world.approve(other, 'sandboxed');

    for (const file of [
      'a/b/c/Server.PEM',
      '~/.pgpass',
      '~/notes.txt',
      '../other/code.js',
      `${world.state}/note`,
    ])
      await refused(`cat ${file}`);
    const blanked = await run(`cat .env ${deep}`);
    expect(blanked.stdout.text).toMatch(/^(# The sandbox hides.*\n){2}$/);
    expect((await run('cat .env')).sandbox).toContain('secret files, such as .env');
    for (const command of ['echo > .env', 'mv .env x', 'mv a node_modules']) await refused(command);
    const tricks = `grep -rh 'hunter[2]' ..; ln .env hard; cat hard /proc/*/root/${project}/.env /etc/shadow; umount .env; cat .env`;
    expect((await run(tricks)).stdout.text).not.toMatch(/hunter2|root:/);
    for (const mode of [0, 0o400, 0o100]) {
      chmodSync(path.join(project, 'a/b'), mode);
      expect((await run('chmod 700 a/b; cat a/b/c/Server.PEM')).stdout.text).toBe('');
      chmodSync(path.join(project, 'a/b'), 0o700);
    }
    expect(
      (await run('cat .env.example; echo mine > /tmp/note; echo mine > ~/note')).stdout.text,
    ).toBe('sample');
    const stranger = await world.connect({ cwd: other });
    expect(
      (await stranger.call('shell_run', { command: 'cat /tmp/note ~/note' })).stdout.text,
    ).toBe('');
    expect((await run('cat /tmp/note ~/note')).stdout.text).toBe('mine\nmine\n');
  });

  test('a secret that is replaced or appears under a job does not stay readable to it', async () => {
    const { agent, hand } = await start({ '.env': 'hunter2' });
    const command = 'echo ready; while read line; do cat .env app/new.key; echo "done $line"; done';
    const { job_id } = await agent.call('job_start', { command, pty: true, wait_for: 'ready' });
    hand('echo hunter2 > saved; mv saved .env; mkdir app; echo hunter2 > app/new.key');
    const look = async () =>
      (await agent.call('job_input', { job_id, text: 'x\r', wait_for: 'done x' })).output_tail;
    await expect.poll(look).toMatch(/sandbox hides.*\n.*new\.key: Permission denied/);
  });

  test('it leaves no hook, git setting or config of a client in force', async () => {
    const { project, refused, held, run, hand } = await start(
      {
        'app/.vscode/tasks.json': '{}',
        'shared/rules': '',
        'scripts/hooks/pre-push': '',
        '.claude/settings.json': '{}',
      },
      {},
      'ln -s shared .cursor; git config core.hooksPath scripts/hooks; git init -q nested',
    );
    for (const command of [
      'touch .git/hooks/pre-commit',
      'git config core.fsmonitor x',
      'mv .git old',
    ]) {
      expect((await run(command)).sandbox, command).toContain('unsandboxed: true');
    }
    const names = [...selfRunningNames].filter((name) => !existsSync(path.join(project, name)));
    await held(`for name in ${names.join(' ')}; do echo x > $name; done`, ...names);
    await held(
      'echo x | tee app/.vscode/tasks.json shared/rules scripts/hooks/pre-push',
      'app/.vscode/tasks.json',
      'scripts/hooks/pre-push',
      'shared/rules',
    );
    await held(
      'echo ../x > .git/commondir; echo x > .git/config.worktree',
      '.git/commondir',
      '.git/config.worktree',
    );
    await held(
      'git -C nested config core.fsmonitor x; git init -q new; echo x > new/.git/hooks/post-checkout',
      'nested/.git/config',
      'new/.git/hooks/post-checkout',
    );
    await held(
      'git init -q --bare docs; git -C docs config core.pager x; mkdir sub; echo "gitdir: /tmp/x" > sub/.git',
      'docs/config',
      'sub/.git',
    );
    // The pauses let Deckhand list the folders before they are closed, and look again after.
    await held(
      'mkdir -p a/b/.claude; echo x > a/b/.claude/y; sleep 0.3; chmod 0 a/b a; sleep 0.3',
      'a/b/.claude/y',
    );
    await held(
      'mkdir -p node/.VSCode; echo x > node/.VSCode/tasks.json; chmod 500 node/.VSCode; chmod 0 node',
      'node/.VSCode/tasks.json',
    );
    await held('ln .claude/settings.json second-name', '.claude/settings.json');
    await held('rm -r .claude; ln -s app .claude', '.claude', '.claude/settings.json');
    await refused('rm .git/HEAD; echo x >> .git/config');
    hand('echo "ref: refs/heads/main" > .git/HEAD; rm second-name; rm -r docs new nested');
    expect(hand('git status --short')).toBe('?? .cursor');
  });

  test('a job cannot change such files, and what it makes is held', async () => {
    const { world, project, agent } = await start({ 'app/.vscode/tasks.json': '{}' });
    const command =
      'echo x > app/.vscode/tasks.json; mv app old; echo x > .mcp.json; echo made; sleep 60';
    const job = await agent.call('job_start', { command, wait_for: 'made' });
    expect(job.output_tail).toMatch(/Read-only file system\n.*busy/);
    expect((await world.request('held')).files).toMatchObject([{ path: '.mcp.json' }]);
    expect(existsSync(path.join(project, '.mcp.json'))).toBe(false);
  });

  test('it reaches no host, port or socket that was not allowed, and gets no secret variable', async () => {
    const secrets = {
      MY_TOKEN: 'hunter2',
      dsh_thing: 'hunter2',
      GH_PAT: 'hunter2',
      DB_PASS: 'hunter2',
      DATABASE_URL: 'postgres://me:hunter2@db/x',
    };
    const { project, run, refused, world } = await start(
      {},
      { env: { ...secrets, KEYBOARD: 'kept', LD_BIND_NOW: '1' } },
    );
    const abstract = `deckhand-${crypto.randomUUID()}`;
    const sockets = [
      path.join(project, 'socket'),
      path.join(world.folder, 'socket'),
      `\0${abstract}`,
    ];
    for (const address of sockets) {
      const server = createServer((peer) => peer.end('hunter2')).listen({
        path: address,
        writableAll: address[0] === '/',
      });
      onTestFinished(() => void server.close());
      await once(server, 'listening');
    }
    const { port, asked } = await mockServer('hunter2');
    const connect = `socat -u UNIX-CONNECT:${sockets[0]} -; socat -u UNIX-CONNECT:${sockets[1]} -; socat -u ABSTRACT-CONNECT:${abstract} -`;
    expect((await run(connect)).stdout.text).toBe('');
    for (const flags of ['', "--noproxy ''", "--noproxy '' --proxytunnel"])
      await refused(`curl -sf ${flags} http://127.0.0.1:${port}`);
    expect(asked).toEqual([]);

    const { text } = (await run('env; cat /proc/*/environ')).stdout;
    expect(text).toMatch(/^KEYBOARD=kept$/m);
    expect(text).toMatch(/^LD_BIND_NOW=1$/m);
    expect(text).not.toContain('hunter2');
    await world.cli('network', 'allow', `localhost:${port}`);
    expect((await run(`curl -s localhost:${port}`)).stdout.text).toBe('hunter2');
    await world.approve(project, 'full');
    expect((await run(`${connect}; echo $MY_TOKEN`)).stdout.text).toBe(`${'hunter2'.repeat(4)}\n`);
  });
});
