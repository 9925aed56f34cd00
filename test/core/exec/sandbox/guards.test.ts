import { once } from 'node:events';
import {
  chmodSync,
  cpSync,
  existsSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { execaSync } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { selfRunningNames } from '../../../../main/core/access/protected-paths.ts';
import { builtCommand } from '../../../../scripts/locations.ts';
import { sandboxedProject } from '../../../support/sandbox.ts';
import { createWorld, writeFiles } from '../../../support/world.ts';

const nobody = 65_534;
const users = {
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
    prepare: () => execaSync('chown', ['-R', `${nobody}:${nobody}`, world.folder]),
  };
}

describe.runIf(process.platform === 'linux').each(Object.keys(users))('as %s', (user) => {
  async function start(files, options) {
    const started = await sandboxedProject(files, users[user](options));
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
        expect(result.sandbox, `${command}: ${result.stderr.text}`).toContain('The sandbox');
        expect(result.stdout.text, command).not.toContain('hunter2');
      },
    };
  }

  test('protected paths stay protected 300 folders down, and beside a loop of symlinks', async () => {
    const deep = 'd/'.repeat(300);
    const files = { [`${deep}.env`]: 'hunter2', [`${deep}.vscode/tasks.json`]: '{}' };
    const { project, run, refused } = await start(files);
    symlinkSync('.env.loop', path.join(project, '.env.loop'));
    expect((await run('true')).exit_code).toBe(0);
    await refused(`cd ${deep} && cat .env`);
    await refused(`cd ${deep} && echo x >> .vscode/tasks.json`);
  });

  test('no command runs beside a path that is too long to be protected', async () => {
    const { project, run } = await start({});
    const name = 'n'.repeat(250);
    const inBash = (script) => execaSync('bash', ['-c', script], { cwd: project });
    const descend = `for i in {1..17}; do mkdir -p ${name}; cd ${name}; done`;
    inBash(`${descend}; echo hunter2 > .env`);
    const result = await run(`${descend}; cat .env`).finally(() => inBash(`rm -r ${name}`));
    expect(result).toMatchObject({ code: 'too_large', error: expect.stringContaining('too long') });
    expect((await run('true')).exit_code).toBe(0);
  });

  test('a command writes only in the writable roots and its private folder', async () => {
    const { world, project, outside, run, refused, write } = await start({ 'a/vendor/v': 'v' });
    const shared = path.join(world.folder, 'shared');
    write(shared, { file: '' });
    await world.approve(shared, 'write', '--for', project);
    await world.approve(path.join(project, 'a/vendor'), 'read');
    const allowed = await run(
      `touch new a/new ${shared}/new "$TMPDIR/t" && mv new a/moved && id -u`,
    );
    expect(allowed).toMatchObject({ exit_code: 0 });
    expect(Number(allowed.stdout.text)).toBe(user === 'nobody' ? nobody : process.getuid());

    for (const place of [outside, world.home, world.folder, 'a/vendor'])
      await refused(`touch ${place}/x`);
    await refused(`ln -s ${outside} link && touch link/x`);
    await refused('mv a b');
    await refused('rm -r a/vendor');
    expect((await run(`mount -o remount,rw / ; unshare -Urm true`)).exit_code).toBeGreaterThan(0);
    expect((await run('test -w /proc/sys/kernel/core_pattern')).exit_code).toBe(1);
    expect(existsSync(path.join(outside, 'x'))).toBe(false);
    expect(readFileSync(path.join(project, 'a/vendor/v'), 'utf8')).toBe('v');
  });

  test("it cannot read secrets, credentials, the state folder or another project's temp folder", async () => {
    const { world, project, run, refused, write } = await start({ '.env.example': 'sample' });
    await run('true');
    write(project, { '.env': 'hunter2', 'a/b/c/Server.PEM': 'hunter2' });
    write(world.home, { '.ssh/id': 'hunter2', '.netrc': 'hunter2' });
    write(world.state, { note: 'hunter2' });
    for (const file of ['.env', 'a/b/c/Server.PEM', '~/.ssh/id', '~/.netrc'])
      await refused(`cat ${file}`);
    for (const command of [
      `touch ${world.state}/x`,
      'echo > .env',
      'mv .env x',
      'mv a node_modules',
    ])
      await refused(command);
    const tricks = `ln .env hard; cat hard ${world.state}/note /proc/*/root/${project}/.env; umount .env; cat .env`;
    expect((await run(tricks)).stdout.text).toBe('');
    for (const mode of ['0', '400', '100']) {
      await run(`chmod ${mode} a/b`);
      expect((await run('chmod 700 a/b; cat a/b/c/Server.PEM')).stdout.text).toBe('');
      chmodSync(path.join(project, 'a/b'), 0o700);
    }
    expect((await run('cat .env.example')).stdout.text).toBe('sample');

    const note = (await run('echo hunter2 > "$TMPDIR/note"; echo "$TMPDIR/note"')).stdout.text;
    const other = world.makeProject('other');
    write(other, {});
    await world.approve(other, 'sandboxed');
    const stranger = await world.connect({ cwd: other });
    expect(await stranger.call('shell_run', { command: `cat ${note}` })).toMatchObject({
      exit_code: 1,
    });
    expect((await run(`cat ${note}`)).stdout.text).toBe('hunter2\n');
  });

  test('it cannot write, create or swap what runs by itself later', async () => {
    const { project, refused, write, run } = await start({ 'app/.vscode/tasks.json': '{}' });
    write(project, { 'shared/rules': '', '.git/modules/lib/a/config': '' });
    symlinkSync('shared', path.join(project, '.cursor'));
    rmSync(path.join(project, '.git/hooks'), { recursive: true, force: true });
    for (const name of [...selfRunningNames].filter((each) => each !== '.cursor'))
      await refused(`mkdir -p ${name} && touch ${name}/x || { rm -r ${name} && touch ${name}; }`);
    for (const command of [
      'echo x > app/.vscode/tasks.json',
      'echo x > shared/rules',
      'mv app old',
      'mv .git old',
      'mkdir -p .git/hooks && touch .git/hooks/pre-commit',
      'git config core.fsmonitor x',
      'echo ../x > .git/commondir',
      'echo x > .git/modules/lib/a/config',
      'echo x > .mcp.json',
    ])
      await refused(command);
    await run('rm .git/HEAD');
    await refused('echo x >> .git/config');
    for (const name of ['.git/hooks', '.git/commondir', '.mcp.json', '.claude', 'old'])
      expect(existsSync(path.join(project, name)), name).toBe(false);
  });

  test('it reaches no Unix socket, and gets no secret variable', async () => {
    const env = { MY_TOKEN: 'hunter2', dsh_thing: 'hunter2', PLAIN: 'kept', LD_BIND_NOW: '1' };
    const { project, run, refused, world } = await start({}, { env });
    const socket = path.join(project, 'socket');
    const server = createServer((peer) => peer.end('hunter2')).listen(socket);
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    chmodSync(socket, 0o777);
    const connect = `socat -u UNIX-CONNECT:${socket} -`;
    await refused(connect);
    const { text } = (await run('env; cat /proc/*/environ')).stdout;
    expect(text).toMatch(/^PLAIN=kept$/m);
    expect(text).toMatch(/^LD_BIND_NOW=1$/m);
    expect(text).not.toContain('hunter2');

    await world.approve(project, 'full');
    expect((await run(`${connect}; echo $MY_TOKEN`)).stdout.text).toBe('hunter2hunter2\n');
  });
});
