import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { readText } from '../../support/files.ts';
import { controlOf, reconnected } from '../../support/processes.ts';
import { write } from '../../support/steps.ts';
import { approvedProject } from '../../support/world.ts';

const name = 'build';
const acquire = (agent, extra) => agent.call('lock_acquire', { name, ...extra });

test('eight clients contend 1,000 times with never two holders, while some are killed', async () => {
  const { world } = await approvedProject();
  const clients = await Promise.all(Array.from({ length: 8 }, () => world.connect()));
  const tokens = new Set();
  let [asked, holders, kills] = [0, 0, 0];

  async function contend(first) {
    for (let agent = first; asked < 1000;) {
      const turn = (asked += 1);
      const { token } = await acquire(agent, { wait_ms: 60_000 });
      tokens.add(token);
      expect((holders += 1)).toBe(1);
      // A round trip, in which a second holder would be heard of.
      await Promise.all([agent.client.ping(), nextTurn()]);
      holders -= 1;
      if (turn % 100 === 0) {
        process.kill(agent.pid, 'SIGKILL');
        kills += 1;
        agent = await world.connect();
        continue;
      }
      expect((await agent.call('lock_release', { name, token })).released).toBe(true);
    }
  }
  await Promise.all(clients.map(contend));
  expect([tokens.size, kills]).toEqual([1000, 10]);
});

test('a held lock names its holder, and a wrong token changes nothing', async () => {
  const { agent, world } = await approvedProject();
  const { token } = await acquire(agent, { note: 'linking' });
  const other = await world.connect();
  expect((await other.call('lock_release', { name, token: 'guess' })).code).toBe('wrong_token');
  expect(await acquire(other, { wait_ms: 20 })).toMatchObject({
    code: 'locked',
    error: expect.stringMatching(
      new RegExp(`for \\d+ s by test-agent \\(pid ${agent.pid}\\).*linking`),
    ),
  });
  expect((await agent.call('lock_release', { name, token })).released).toBe(true);
  expect((await agent.call('lock_release', { name, token })).error).toMatch(/not held/);
  expect((await acquire(agent, { name: 'a b' })).code).toBe('invalid_arguments');
});

test('waiters are served in order, past one that was killed, and a person can force a lock', async () => {
  const { agent, world } = await approvedProject();
  const control = await controlOf(world);
  await acquire(agent);
  const waiters = [];
  for (const client of ['killed', 'first', 'second']) {
    const waiter = await world.connect({ name: client });
    acquire(waiter, { wait_ms: 60_000 }).catch(() => undefined);
    const count = waiters.push(waiter);
    await expect.poll(() => control('listLocks', {})).toMatchObject([{ waiters: count }]);
  }
  process.kill(waiters[0].pid, 'SIGKILL');
  await expect.poll(() => control('listLocks', {})).toMatchObject([{ waiters: 2 }]);
  for (const client of ['first', 'second']) {
    const [{ id }] = await control('listLocks', {});
    await control('forceReleaseLock', { name, id });
    // The same click again is for a holder that has gone.
    await expect(control('forceReleaseLock', { name, id })).rejects.toThrow('nothing was freed');
    expect(await control('listLocks', {})).toMatchObject([{ client }]);
  }
});

test('a lock waits out a host restart for its holder, but not for one that is gone', async () => {
  const { agent, world } = await approvedProject();
  const gone = await world.connect();
  const { token } = await acquire(agent);
  await acquire(gone, { name: 'orphan' });
  process.kill(gone.pid, 'SIGSTOP');
  await world.killHost();
  process.kill(gone.pid, 'SIGKILL');
  await reconnected(agent);
  const other = await world.connect();
  expect((await acquire(other, { name: 'orphan', wait_ms: 40_000 })).isError).toBe(false);
  expect((await acquire(other)).code).toBe('locked');
  expect((await agent.call('lock_release', { name, token })).released).toBe(true);
});

test("paths bind other connections' file tools, and nothing else", async () => {
  const { agent, world, project } = await approvedProject({ 'src/a.ts': 'a' });
  const other = await world.connect();
  const writeAs = (who, file) =>
    who.call('write_file', { path: path.join(project, file), content: 'b' });
  expect((await acquire(agent, { paths: ['../src'] })).code).toBe('invalid_arguments');
  const { token } = await acquire(agent, { paths: ['src', '*.sql'] });

  expect((await writeAs(other, 'src/a.ts')).code).toBe('locked');
  expect((await other.change([write('free.txt', ''), write('db/new.sql', '')])).code).toBe(
    'locked',
  );
  expect(readText(project, 'src/a.ts')).toBe('a');
  expect((await other.call('grep_files', { path: project, pattern: 'a' })).matches).toHaveLength(1);
  expect((await writeAs(other, 'free.txt')).created).toBe(true);
  expect((await writeAs(agent, 'src/own.ts')).isError).toBe(false);
  await agent.call('lock_release', { name, token });
  expect((await writeAs(other, 'src/a.ts')).isError).toBe(false);

  await acquire(agent, { paths: ['src'] });
  await world.approve(project, 'read');
  expect((await acquire(other, { paths: ['src'] })).code).toBe('approval_required');
  expect((await acquire(other)).isError).toBe(false);
});
