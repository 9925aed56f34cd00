import { existsSync, mkdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { readText } from '../support/files.ts';
import { controlOf } from '../support/processes.ts';
import { read, undo, write } from '../support/steps.ts';
import { createWorld } from '../support/world.ts';

const fixtures = path.join(import.meta.dirname, 'fixtures');
const folder = '/tmp/deckhand-0.1.0';
const at = (name) => path.join(folder, name);

/** The folder that 0.1.0 wrote, a minute later. `fixtures/write-state.ts` says what is in it. */
function openArchive() {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  execaSync('tar', ['-xzf', path.join(fixtures, 'state-0.1.0.tar.gz'), '-C', folder]);
  const facts = JSON.parse(readText(at('facts.json')));
  const env = {
    NODE_OPTIONS: `--require=${JSON.stringify(path.join(fixtures, 'set-clock.cjs'))}`,
    CLOCK_OFFSET_MS: String(facts.writtenAt + 60_000 - Date.now()),
  };
  return { facts, world: createWorld({ folder, env }) };
}

test.skipIf(process.platform !== 'linux')('what 0.1.0 stored opens whole', async () => {
  const { facts, world } = openArchive();
  const json = async (...args) => JSON.parse((await world.cli(...args, '--json')).stdout);
  const connect = (cwd, name) => world.connect({ cwd, name, args: ['--only', 'ops,shell'] });
  const shop = await connect(at('shop'), 'first-agent');
  const lib = await connect(at('lib'), 'second-agent');
  const noProject = await connect(world.home, 'desktop-client');
  const control = await controlOf(world);

  expect(await json('roots', 'list')).toMatchObject([
    { path: at('docs'), level: 'read', shared: true, scopes: [] },
    { path: at('lib'), level: 'write', shared: false, scopes: [at('shop'), 'desktop-client'] },
    { path: at('shop'), level: 'full', shared: false, scopes: [] },
    { path: at('shop/vendor'), level: 'read', shared: false, scopes: [] },
  ]);
  const levelOf = async (agent, name) => {
    const root = at(name);
    if (!(await agent.change([write('new', '')], { root, dry_run: true })).isError) return 'write';
    return (await agent.read([{ op: 'exists', path: '.' }], { root })).isError ? 'none' : 'read';
  };
  const levelsOf = async (agent) => {
    const levels = [];
    for (const name of ['shop', 'shop/vendor', 'lib', 'docs'])
      levels.push(await levelOf(agent, name));
    return levels;
  };
  expect(await levelsOf(shop)).toEqual(['write', 'read', 'write', 'read']);
  expect(await levelsOf(lib)).toEqual(['none', 'none', 'write', 'read']);
  expect(await levelsOf(noProject)).toEqual(['none', 'none', 'write', 'read']);
  expect((await shop.read([read('diary.txt')], { root: at('private') })).error).toContain(
    'The user refused',
  );

  const { entries } = await control('describeProject', { folder: at('shop') });
  expect(entries.map(({ name, trust }) => [name, trust])).toEqual([
    ['notes', 'trusted'],
    ['wiki', 'refused'],
  ]);
  expect(await control('listScreenshotAccess', {})).toEqual([
    { client: 'desktop-client', state: 'refused' },
    { client: 'first-agent', state: 'granted' },
  ]);
  expect((await control('getPreferences', {})).values).toMatchObject({
    undoDays: 30,
    secretFiles: ['.env', '*.secret'],
  });

  const { job_id } = facts.job;
  expect(await shop.call('job_status', { job_id })).toMatchObject({
    name: 'build',
    exit_code: 0,
    output_tail: 'built\n',
  });
  const { details_ref: ref } = facts.batch;
  expect(await json('history')).toMatchObject([
    { kind: 'command', command: 'echo built', jobId: job_id, exitCode: 0 },
    { kind: 'command', command: 'exit 3', exitCode: 3, client: 'first-agent' },
    { kind: 'batch', tool: 'undo', client: 'You', status: 'completed' },
    { kind: 'batch', ref: facts.undoneRef, status: 'undone' },
    { kind: 'batch', ref, key: 'raise-price', status: 'completed', canUndo: true },
  ]);
  expect(await shop.change(facts.steps, { idempotency_key: 'raise-price' })).toMatchObject({
    ...facts.batch,
    deduplicated: true,
  });
  expect((await world.cli('history', ref, '--diff')).stdout).toContain('+export const price = 2;');

  expect(await shop.change([undo(facts.batch)])).toMatchObject({ status: 'completed' });
  expect(readText(at('shop/src/price.js'))).toBe('export const price = 1;\n');
  expect(readText(at('shop/old.txt'))).toBe('no longer needed\n');
  expect(existsSync(at('shop/src/tax'))).toBe(false);
});
