import { rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { repository } from '../../../../scripts/locations.ts';
import { snapshot } from '../../../support/files.ts';
import { byHand, withGitIdentity } from '../../../support/history.ts';
import { createWorld, writeFiles } from '../../../support/world.ts';

const script = (content) => ({ content: `#!/bin/sh\n${content}\n`, mode: 0o755 });
const files = {
  '.gitignore': '.env\nnode_modules\n.venv\n__pycache__\n.pytest_cache\nout\n',
  '.env': 'TOKEN=1\n',
  '.env.test': 'A=1\n',
  '.vscode/settings.json': '{}\n',
  '.claude/settings.json': '{}\n',
  'test/fixture.key': 'key\n',
  'a.txt': 'a\n',
  'b.txt': 'b\n',
  Makefile: 'out/a: a.txt\n\tmkdir -p out && cp a.txt out/a\nclean:\n\trm -rf out\n',
  'package.json': '{"name":"app","version":"1.0.0","scripts":{"test":"node --test twice.test.js"}}',
  'lib/package.json': '{"name":"twice","version":"1.0.0"}',
  'lib/index.js': 'module.exports = (n) => 2 * n;',
  'twice.test.js': `require('assert').equal(require('twice')(2), 4);`,
  'a.ts': 'const n: number = 1; console.log(n);',
  'sum.spec.js': `test('sum', () => expect(1 + 1).toBe(2));`,
  'test_sum.py': 'def test_sum(tmp_path):\n    assert 1 + 1 == 2\n',
};
const homeFiles = {
  '.npmrc': 'update-notifier=false\naudit=false\nfund=false\noffline=true\n',
  '.nvm/versions/node/v1/bin/from-nvm': script('cat "$(dirname "$0")/../lib/data" > from-nvm'),
  '.nvm/versions/node/v1/lib/data': 'nvm',
  '.cargo/bin/from-cargo': script('mkdir -p ~/.cargo/registry && echo cargo > from-cargo'),
  '.cargo/credentials.toml': 'token = "hunter2"',
  '.local/share/pipx/venvs/tool/bin/from-pipx': script(
    'cat "$(dirname "$(realpath "$0")")/../lib/data" > from-pipx',
  ),
  '.local/share/pipx/venvs/tool/lib/data': 'pipx',
};
const setUp = `git init -qb main; git add .; git commit -qm Start; git clone -q --bare . .git/remote.git; git remote add origin .git/remote.git
  git switch -qc theirs; echo theirs >> b.txt; git commit -qam Theirs; git push -q origin theirs:main; git switch -q main`;
const submodule = 'git -c protocol.file.allow=always submodule';

const groups = {
  git: [
    'git status && git log --oneline && git fsck',
    'echo more >> a.txt && echo B=2 >> .env.test && git diff',
    'touch untracked && git stash -u',
    'git stash pop',
    'git clean -fd',
    'git commit -am More',
    'git switch -c topic && echo topic >> test/fixture.key && git commit -am Topic',
    'git rebase theirs',
    'git switch main && git merge --no-edit topic',
    'git reset --hard HEAD~2',
    'git fetch origin && git pull --no-rebase --no-edit origin main',
    'git cherry-pick topic',
    'git revert --no-edit HEAD',
    'echo mine > b.txt && git commit -am Mine && git merge topic~1 -s ours --no-edit',
    'git mv test tests && git commit -m Move',
    'git tag v1 && git archive v1 | tar -t && git gc -q',
    'git worktree add tree && git -C tree commit --allow-empty -m Tree',
    'git worktree remove tree',
    'git worktree add --detach .claude/worktrees/a && git worktree remove .claude/worktrees/a',
    'git bisect start HEAD HEAD~3 && git bisect reset',
    'git clone . vendor/copy && rm -rf vendor',
    'git init -q fresh && git -C fresh commit --allow-empty -m Fresh && rm -rf fresh',
    'git rm -r .vscode && git checkout HEAD .vscode',
    [
      'git switch -c tracking --track origin/main && git config branch.tracking.remote',
      'not change .git/config',
    ],
    [`${submodule} add ./ sub`, 'not change .git/config'],
    `${submodule} update --init && git -C sub log -1`,
    ['git config user.name Other', 'not change .git/config'],
    ['git clean -fdx', 'secret files'],
  ],
  javascript: [
    'npm pack ./lib && npm install ./twice-1.0.0.tgz',
    'npm test',
    'npm ci',
    'npm version patch --no-git-tag-version',
    'rm -r node_modules && pnpm install',
    'pnpm test',
    'tsx a.ts',
    'vitest run --globals --no-cache sum.spec.js',
    'create-vite web --template react-ts --no-interactive',
    `node -e "const s = require('http').createServer((_, r) => r.end()).listen(0, () => fetch('http://localhost:' + s.address().port).then(() => process.exit()))"`,
    ['create-vite vue --template vue --no-interactive', 'is held'],
    ['node --env-file=.env -e 1', 'secret files'],
  ],
  other: [
    '/usr/bin/python3 -m venv --without-pip --system-site-packages .venv',
    '. .venv/bin/activate && python -m pytest',
    `.venv/bin/python -c 'import multiprocessing as m; print(m.Pool(2).map(abs, [-1]))'`,
    'grep -r TOKE[N]_X . || cp -r . "$(mktemp -d)"',
    'make',
    'make clean',
    'echo x > /tmp/deckhand-$$ && mv /tmp/deckhand-$$ moved && mktemp -d | xargs rmdir',
    'from-nvm',
    'from-cargo',
    'from-pipx',
    'mkdir -p ~/.cache/tool ~/.local/state && echo x > ~/.cache/tool/x',
    'tar -czf /dev/stdout lib | tar -xzf - --transform s/lib/copy/',
    'echo key > dev.key',
    'cat dev.key && rm dev.key',
    ['cat ~/.cargo/credentials.toml', 'sees only'],
    ['touch ../beside', 'writes only'],
  ],
};

async function twins(projectFiles, projectSetUp) {
  const dates = { GIT_AUTHOR_DATE: '2020-01-01T00:00Z', GIT_COMMITTER_DATE: '2020-01-01T00:00Z' };
  const world = withGitIdentity(createWorld({ env: { ...dates, CI: '1' } }));
  writeFiles(world.home, homeFiles);
  byHand(
    world,
    'mkdir ~/.local/bin; ln -s ~/.local/share/pipx/venvs/tool/bin/from-pipx ~/.local/bin',
  );
  const inHome = ['.nvm/versions/node/v1/bin', '.cargo/bin', '.local/bin'].map((each) =>
    path.join(world.home, each),
  );
  const PATH = [...inHome, path.join(repository, 'node_modules/.bin'), world.env.PATH].join(':');
  const [full, sandboxed] = await Promise.all(
    ['full', 'sandboxed'].map(async (level) => {
      const project = world.makeProject(`${level}/app`, projectFiles);
      rmSync(`${project}/.git`, { recursive: true });
      byHand(world, projectSetUp, project);
      return { level, project };
    }),
  );
  for (const twin of [full, sandboxed]) {
    await world.approve(twin.project, twin.level);
    const agent = await world.connect({ cwd: twin.project, env: { PATH } });
    twin.run = (command, extra) => agent.call('shell_run', { command, ...extra });
  }
  // These hold times, or the project's own path.
  const varies =
    /(^|\/)(\.git|\.venv|__pycache__|\.(pytest_|vitest-)cache|\.modules\.yaml|\.pnpm-workspace-state.*)(\/|$)/;
  const stateOf = ({ project }) => ({
    tree: Object.entries(snapshot(project)).filter(([name]) => !varies.test(name)),
    status: byHand(
      world,
      'git status --short --branch 2>&1 || true; git rev-parse HEAD 2>&1 || true',
      project,
    ),
  });
  return { world, full, sandboxed, stateOf };
}

test.runIf(process.platform === 'linux').each(Object.keys(groups))(
  'everyday commands are the same as at full: %s',
  async (group) => {
    const { world, full, sandboxed, stateOf } = await twins(files, setUp);
    for (const [command, rule] of groups[group].map((each) => [each].flat())) {
      const before = path.join(world.folder, 'before');
      if (rule) byHand(world, `rm -rf ${before}; cp -a . ${before}`, sandboxed.project);
      const [expected, first] = await Promise.all([full.run(command), sandboxed.run(command)]);
      expect(expected.exit_code, `${command}: ${expected.stderr.text}`).toBe(0);
      expect(
        first.sandbox ?? 'no note',
        `${command}: ${first.stdout.text}${first.stderr.text}`,
      ).toMatch(rule ? new RegExp(`${rule}.*(unsandboxed: true|deckhand allow)`) : /^no note$/);
      // Where they differ, the way on that the result names must lead to the same.
      if (first.held) await world.allow('held');
      else if (rule) {
        byHand(world, `find . -mindepth 1 -delete; cp -a ${before}/. .`, sandboxed.project);
        await sandboxed.run(command, { unsandboxed: true });
        await world.allow('command');
      }
      const result =
        rule && !first.held ? await sandboxed.run(command, { unsandboxed: true }) : first;
      expect(result.exit_code, `${command}: ${result.stderr?.text ?? result.error}`).toBe(0);
      expect(stateOf(sandboxed), command).toEqual(stateOf(full));
    }
  },
);

test.runIf(process.platform === 'linux')(
  'an empty folder takes a clone, or a scaffolder',
  async () => {
    const { world, full, sandboxed, stateOf } = await twins({}, '');
    const origin = world.makeProject('origin', { 'a.txt': 'a' });
    byHand(world, 'git init -qb main; git add .; git commit -qm Start', origin);
    await world.approve(origin, 'read', '--for', sandboxed.project);
    for (const command of [
      'create-vite . --template vanilla --no-interactive',
      `find . -mindepth 1 -delete; git clone -q ${origin} .`,
    ]) {
      const results = await Promise.all([full.run(command), sandboxed.run(command)]);
      expect(results, command).toMatchObject([{ exit_code: 0 }, { exit_code: 0 }]);
      expect(stateOf(sandboxed), command).toEqual(stateOf(full));
    }
  },
);
