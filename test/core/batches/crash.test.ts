import { watch, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readText, snapshot } from '../../support/files.ts';
import { replace, undo, write } from '../../support/steps.ts';
import { approvedProject } from '../../support/world.ts';

const names = Array.from({ length: 400 }, (_, index) => `f${1000 + index}`);
const files = Object.fromEntries(names.map((name) => [name, `old ${'.'.repeat(50_000)}`]));
const steps = [...names.map((name) => replace(name, 'old', 'new')), write('made/for/it', '')];

/** Kills the host when some files are new and some old. `meanwhile` runs while it is frozen. */
async function killMidBatch({ world, agent, project }, meanwhile = () => {}) {
  const { pid } = await world.status();
  for (let attempt = 0; ; attempt += 1) {
    const frozen = Promise.withResolvers();
    const watcher = watch(project, (_event, name) => {
      if (name !== names[0]) return;
      watcher.close();
      frozen.resolve(process.kill(pid, 'SIGSTOP'));
    });
    const key = { idempotency_key: `crash-${attempt}` };
    const call = agent.change(steps, key);
    await frozen.promise;
    expect(readText(project, names[0])).toMatch(/^new/);
    if (names.slice(-20).every((name) => readText(project, name).startsWith('old'))) {
      meanwhile();
      process.kill(pid, 'SIGKILL');
      return { key, lost: await call };
    }
    // The host was too quick this time.
    process.kill(pid, 'SIGCONT');
    await agent.change([undo(await call)]);
  }
}

test('a host killed mid-batch leaves every file old, and the same bridge resends it', async () => {
  const context = await approvedProject(files);
  const { agent, project } = context;
  const before = snapshot(project);
  const { key, lost } = await killMidBatch(context);
  expect(lost).toMatchObject({
    isError: true,
    code: 'outcome_unknown',
    error: expect.stringContaining('safe to resend'),
  });

  await agent.client.ping();
  expect(snapshot(project)).toEqual(before);
  expect(await agent.change(steps, key)).toMatchObject({
    status: 'completed',
    deduplicated: false,
  });
  expect(names.filter((name) => readText(project, name).startsWith('new'))).toEqual(names);
});

test('recovery leaves a file that someone else changed, and never retries it', async () => {
  const context = await approvedProject(files);
  const { agent, project } = context;
  const before = snapshot(project);
  const { key } = await killMidBatch(context, () =>
    writeFileSync(path.join(project, names[0]), 'by hand'),
  );

  const receipt = await agent.change(steps, key);
  expect(receipt).toMatchObject({
    status: 'interrupted',
    unknown: 1,
    isError: true,
    deduplicated: true,
  });
  expect(receipt.preview[0]).toMatchObject({ path: names[0], state: 'unknown' });
  expect(readText(project, names[0])).toBe('by hand');
  expect(snapshot(project)).toEqual({ ...before, [names[0]]: expect.any(String) });
});
