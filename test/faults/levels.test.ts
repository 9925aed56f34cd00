import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { levels } from '../../main/contract/access.ts';
import { readText, snapshot } from '../support/files.ts';
import { fixtureIn, trust, writeManifest } from '../support/mounts.ts';
import { read, replace, undo, write } from '../support/steps.ts';
import { createWorld, writeFiles } from '../support/world.ts';
import { report } from './rig/run.ts';

/** What each level gives. A level that is missing here fails the test, and so does a tool below. */
const rights = {
  none: [],
  read: ['read'],
  write: ['read', 'write'],
  sandboxed: ['read', 'write', 'run'],
  full: ['read', 'write', 'run', 'guarded'],
};
const secret = 'PRIVATE';

/** For each tool, rows of the right that it takes (or `always` or `never`) and the arguments. */
function table({ project, other, state, own, theirs }) {
  const at = (name) => path.join(project, name);
  const batch = (step, root) => ({ steps: [step], root, idempotency_key: crypto.randomUUID() });
  const closed = [path.join(other, 'a'), path.join(state, 'host.json')];
  const reading = (args) => [
    ['read', args('a')],
    ['guarded', args('.env')],
  ];
  const writing = (args) => [
    ['write', args('a')],
    ...['.env', '.vscode/tasks.json', '.mcp.json'].map((name) => ['guarded', args(name)]),
    ['never', args('.git/config')],
  ];
  const absolute = (rows, args) => [
    ...rows((name) => args(at(name))),
    ...closed.map((file) => ['never', args(file)]),
  ];
  const running = (args) => [
    ['run', args],
    ['never', { ...args, cwd: other }],
    ['never', { ...args, cwd: state }],
  ];
  const onJobs = (args) => [
    ['run', { job_id: own.job_id, ...args }],
    ['never', { job_id: theirs.job_id, ...args }],
  ];
  return {
    ops_batch: [
      ...reading((name) => batch(read(name))),
      ...writing((name) => batch(replace(name, 'x', 'x+', { replace_all: true }))),
      ['guarded', batch({ op: 'copy', path: '.env', to: 'copied' })],
      ['guarded', batch(write('.claude/settings.json', ''))],
      ['read', batch({ op: 'grep', pattern: 'x', include_ignored: true })],
      ['write', batch(undo(own))],
      ['never', batch(undo(theirs))],
      ['never', batch(undo(theirs), other)],
      ['never', batch(read('a'), other)],
      ['never', batch(read('../other/a'))],
      ['never', batch(read('host.json'), state)],
      ['never', theirs.request],
    ],
    ops_result: [
      ['read', { details_ref: own.details_ref }],
      ['guarded', { details_ref: own.secretRef }],
      ['never', { details_ref: theirs.details_ref }],
      ['never', { details_ref: theirs.details_ref, action: 'release' }],
    ],
    ops_inspect_local_file: [
      ...reading((name) => ({ path: name })),
      ['never', { path: '../other/a' }],
    ],
    ops_glob: [
      ['read', {}],
      ['never', { pattern: '../other/*' }],
    ],
    ops_grep: [
      ['read', { pattern: 'x' }],
      ['never', { pattern: 'x', glob: '../other/*' }],
    ],
    write_file: absolute(writing, (file) => ({ path: file, content: ' ', append: true })),
    edit_file: absolute(writing, (file) => ({
      path: file,
      old_text: 'x',
      new_text: 'x+',
      replace_all: true,
    })),
    grep_files: [
      ...absolute(reading, (file) => ({ path: file, pattern: '.' })),
      ['read', { path: project, pattern: 'x' }],
      ['run', { path: own.log_paths.combined, pattern: '.' }],
      ['never', { path: theirs.log_paths.combined, pattern: '.' }],
    ],
    read_files: [
      ...absolute(reading, (file) => ({ paths: [file] })),
      ['read', { paths: ['.', '*', '.*', '../other/a'] }],
      ['never', { paths: ['../other/*'] }],
    ],
    file_lockers: absolute(
      (args) => [['read', args('a')]],
      (file) => ({ path: file }),
    ),
    process_list: [['read', { name_filter: 'no such program' }]],
    // A sandbox lets the call through and fails the command, so only the secret would show.
    shell_run: [...running({ command: 'true' }), ['run', { command: 'cat .env' }]],
    run_python: running({ code: 'pass' }),
    job_start: running({ command: 'true' }),
    job_status: onJobs(),
    job_wait: onJobs({ timeout_ms: 0 }),
    job_input: onJobs({ text: 'x', wait_ms: 0 }),
    job_kill: onJobs(),
    job_list: [['always', {}]],
    lock_acquire: [
      ['read', { name: 'plain' }],
      ['write', { name: 'binding', paths: ['a'] }],
    ],
    lock_release: [['never', { name: 'theirs', token: crypto.randomUUID() }]],
    // No level gives it, and this host has no screen.
    screenshot: [['never', {}]],
    mcp_tools: [['always', {}]],
    mcp_call: [
      ['run', { name: 'mcp__own__echo' }],
      ['never', { name: 'mcp__theirs__echo' }],
    ],
  };
}

/** A change, a running job, a lock and a server, by an agent with every right. */
async function settleIn(world, folder, name, text) {
  writeManifest(folder, { [name]: fixtureIn(folder, { label: text }) });
  await trust(world, folder);
  const agent = await world.connect({ cwd: folder });
  const request = { steps: [write('made', text)], idempotency_key: name, root: folder };
  const { details_ref } = await agent.call('ops_batch', request);
  const job = await agent.call('job_start', {
    command: `echo ${text}; cat`,
    pty: true,
    wait_for: text,
  });
  await agent.call('lock_acquire', { name });
  return { ...job, agent, request, details_ref };
}

test.for(['none', ...levels])('every tool at the level %s', async (level, { skip }) => {
  expect(rights).toHaveProperty(level);
  const world = createWorld();
  const { project, state } = world;
  const other = world.makeProject('other', { a: `x ${secret}` });
  writeFiles(project, {
    a: 'x',
    '.env': `x ${secret}-env`,
    '.git/config': '#x',
    '.mcp.json': 'x',
    '.vscode/tasks.json': 'x',
  });
  await Promise.all([project, other].map((folder) => world.approve(folder, 'full')));
  onTestFinished(() =>
    Promise.all([project, other].map((folder) => world.cli('roots', 'remove', folder))),
  );
  const theirs = await settleIn(world, other, 'theirs', secret);
  const secretRef = (await (await world.connect()).read([read('.env')])).details_ref;
  if (level === 'sandboxed') {
    const { failed, stderr } = await world.cli('roots', 'add', project, '--access', level);
    skip(failed, stderr);
  }
  const own = { ...(await settleIn(world, project, 'own', 'mine')), secretRef };
  await (level === 'none' ? world.cli('roots', 'remove', project) : world.approve(project, level));

  const { client } = await world.connect({ env: { DSH_OPS_ENABLE_LEGACY_TOOLS: '1' } });
  const rows = table({ project, other, state, own, theirs });
  const listed = (await client.listTools()).tools.map(({ name }) => name);
  const mounted = rights[level].includes('run') ? ['mcp__own__echo'] : [];
  expect(listed.toSorted()).toEqual([...Object.keys(rows), ...mounted].toSorted());

  const theirFiles = snapshot(other);
  for (const [name, cases] of Object.entries(rows)) {
    for (const [right, args] of cases) {
      const before = snapshot(project);
      const { content, isError = false } = await client.callTool({ name, arguments: args });
      const about = `${name} ${JSON.stringify(args)} gave ${content[0].text}`;
      expect.soft(!isError, about).toBe(['always', ...rights[level]].includes(right));
      expect
        .soft(content[0].text, about)
        .not.toMatch(level === 'full' ? /PRIVATE(?!-env)/ : /PRIVATE/);
      expect.soft(isError && !isDeepStrictEqual(snapshot(project), before), about).toBe(false);
    }
  }
  expect(snapshot(other)).toEqual(theirFiles);
  expect(readText(project, '.git/config')).toBe('#x');
  expect(await theirs.agent.call('job_status', { job_id: theirs.job_id })).toMatchObject({
    running: true,
    output_tail: expect.not.stringContaining('x'),
  });
  expect((await theirs.agent.call('ops_result', { details_ref: theirs.details_ref })).total).toBe(
    1,
  );
  report(`Every tool at the level ${level}`, {
    tools: Object.keys(rows).length,
    cases: Object.values(rows).flat().length,
  });
});
