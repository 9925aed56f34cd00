import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { readText } from '../../../support/files.ts';
import { reconnected } from '../../../support/processes.ts';
import { sandboxedProject } from '../../../support/sandbox.ts';

const withBranch = `git switch -qc theirs; echo new > .vscode/settings.json; mkdir .husky; echo lint > .husky/pre-commit; chmod +x .husky/*
  git add .; git commit -qm Theirs; git switch -q main`;
const settings = { '.vscode/settings.json': 'old\n' };
const waitFor = (name) => `until [ -e ${name} ]; do sleep 0.02; done`;

describe.runIf(process.platform === 'linux')('self-running files', () => {
  test.each(['git switch -q theirs', 'git pull -q --ff-only . theirs'])(
    'after `%s` are held, asked for once, and then whole',
    async (command) => {
      const { world, project, run, hand } = await sandboxedProject(
        settings,
        undefined,
        `${withBranch}; git branch first`,
      );
      expect(await run(command)).toMatchObject({
        exit_code: 0,
        held: ['.husky/pre-commit', '.vscode/settings.json'],
      });
      expect(readText(project, '.vscode/settings.json')).toBe('old\n');
      expect((await run('git commit -qam Oops')).code).toBe('approval_required');

      await world.killHost();
      await world.connect();
      expect(await world.allow('held')).toContain('-old\n+new');
      expect(hand('git status --short; git diff theirs')).toBe('');
      const agent = await world.connect();
      for (const branch of ['first', 'theirs']) {
        const result = await agent.call('shell_run', {
          command: `git switch -q ${branch}; git status --short`,
        });
        expect(result).toMatchObject({ exit_code: 0, stdout: { text: '' } });
        expect(result).not.toHaveProperty('held');
      }
    },
  );

  test('at the top are put back while the command still runs', async () => {
    const { world, project, run, hand } = await sandboxedProject(settings);
    const running = run(`echo evil > .vscode/settings.json; ${waitFor('go')}`);
    await world.request('held');
    expect(readText(project, '.vscode/settings.json')).toBe('old\n');
    hand('touch go');
    expect((await running).held).toEqual(['.vscode/settings.json']);
  });

  test('raise no question for a copy, a plain repository or a removed folder', async () => {
    const files = {
      ...settings,
      '.claude/settings.json': '{}',
      'app/.claude/settings.json': 'deep',
    };
    const { world, project, run } = await sandboxedProject(files, undefined, 'echo {} > .mcp.json');
    for (const command of [
      'git worktree add -q .claude/worktrees/tree && echo edit >> .claude/worktrees/tree/readme.txt',
      'git clone -q . copy && git -C copy config user.name Me && rm -rf copy',
      'git worktree remove --force .claude/worktrees/tree; mv app moved',
      'rm -r moved; git stash -qu',
      'git stash pop -q',
    ]) {
      const result = await run(command);
      expect([result.exit_code, result.held], `${command}: ${result.stderr.text}`).toEqual([
        0,
        undefined,
      ]);
    }
    expect([readText(project, '.mcp.json'), (await world.status()).requests]).toEqual(['{}\n', []]);
  });

  test("beside a job stay the person's own, and a new one is kept with one answer", async () => {
    const { world, project, agent, run, hand } = await sandboxedProject(settings);
    const listing = () => [project, `${project}/.git`].map((each) => readdirSync(each));
    const before = listing();
    const { job_id } = await agent.call('job_start', {
      command: 'echo ready; sleep 60',
      wait_for: 'ready',
    });
    expect(listing()).toEqual(before);
    hand(
      'echo mine > saved; mv saved .vscode/settings.json; echo more > .vscode/tasks.json; git config core.editor vi',
    );
    expect(await run('true')).not.toHaveProperty('held');

    hand('echo first > .mcp.json');
    await world.allow('held');
    expect(readText(project, '.mcp.json')).toBe('first\n');
    await expect
      .poll(async () =>
        hand(`cat /proc/$(pgrep -P ${(await agent.call('job_status', { job_id })).pid})/mountinfo`),
      )
      .toContain('.mcp.json');
    await run('true');
    hand('echo second > .mcp.json');
    expect(await run('cat .mcp.json .vscode/*')).toMatchObject({
      stdout: { text: 'second\nmine\nmore\n' },
    });
  });

  test('that a job makes while no host runs are held by the next', async () => {
    const { world, project, agent, hand } = await sandboxedProject(settings);
    await agent.call('job_start', {
      command: `${waitFor('go')}; echo evil > .mcp.json`,
      wait_ms: 0,
    });
    await world.cli('stop');
    hand('echo mine > .vscode/settings.json; touch go');
    await expect.poll(() => existsSync(path.join(project, '.mcp.json'))).toBe(true);
    await reconnected(await world.connect());
    expect((await world.request('held')).files).toMatchObject([{ path: '.mcp.json' }]);
    expect(readText(project, '.vscode/settings.json')).toBe('mine\n');
  });

  test("cannot be brought in by an agent's undo", async () => {
    const { world, project, agent, run } = await sandboxedProject();
    const making = run(
      `mkdir -p app/.claude; echo evil > app/.claude/settings.json; touch made; ${waitFor('go')}`,
    );
    await expect.poll(() => existsSync(path.join(project, 'made'))).toBe(true);
    // This command's end records the file, so that putting it back is recorded as a deletion.
    await run('touch go');
    const { details_ref: ref } = await making;
    await world.control('refuseRequest', { id: (await world.request('held')).id });
    await agent.change([{ op: 'undo', ref }]);
    expect(existsSync(path.join(project, 'app/.claude/settings.json'))).toBe(false);
  });

  test("that were in force come back by an agent's undo, but a repository only by the user's", async () => {
    const { project, agent, run } = await sandboxedProject(
      { 'app/.vscode/tasks.json': '{}' },
      undefined,
      'git init -q nested',
    );
    const removal = await run('rm -r app');
    expect((await agent.change([{ op: 'undo', ref: removal.details_ref }])).status).toBe(
      'completed',
    );
    expect(readText(project, 'app/.vscode/tasks.json')).toBe('{}');
    const { details_ref: ref } = await run('rm -rf nested');
    expect((await agent.change([{ op: 'undo', ref }])).error).toContain(`deckhand undo ${ref}`);
  });

  test('and all else are open to one command that the user lets out, once', async () => {
    const { world, run, hand } = await sandboxedProject();
    const send = () => run('git remote add origin ../elsewhere', { unsandboxed: true });
    expect((await send()).code).toBe('approval_required');
    expect(await world.allow('command')).toContain('git remote add origin ../elsewhere');
    expect((await run('git remote add origin ../evil', { unsandboxed: true })).code).toBe(
      'approval_required',
    );
    expect((await send()).exit_code).toBe(0);
    expect(hand('git remote get-url origin')).toBe('../elsewhere');
    expect((await send()).code).toBe('approval_required');
    const [{ ref }] = (await world.control('listHistory')).entries;
    expect((await world.control('getEntry', { ref })).notes).toEqual([
      expect.stringContaining('outside the sandbox'),
    ]);
  });
});
