import { rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { stepSchema } from '../../main/servers/ops/step-schema.ts';
import { allow, fixture } from '../support/mounts.ts';
import { replace } from '../support/steps.ts';
import { createWorld, writeFiles } from '../support/world.ts';
import { oddNonText, oddTexts, oddValue } from './rig/bad-values.ts';
import { startHost } from './rig/probed-host.ts';
import { dice, range, report, sized, tally } from './rig/run.ts';
import { answered, slip, watchHost } from './rig/watchful.ts';

/** These are run, so they get harmless text or none. */
const programs = {
  command: ['true', 'echo hi', 'exit 3', 'echo "', 'echo \0', ' ', `: ${'z'.repeat(200_000)}`],
  code: ['pass', 'print(', '\0', '"\uD800"', `#${'z'.repeat(200_000)}`],
};
const longName = 'z'.repeat(250);
const names = [
  'a',
  'a',
  'new',
  'new/deep',
  'folder',
  'binary',
  'pipe',
  'loop',
  'a/b',
  longName,
  '.env',
];
const stepFields = new Map(stepSchema.options.map(({ shape }) => [shape.op.value, shape]));

/** Arguments that follow a tool's advertised schema, but for a field here and there. */
function argumentMaker(random, known) {
  const { below, pick } = random;
  return function make(schema, name, isAbsolute) {
    if (Object.hasOwn(programs, name))
      return below(8) === 0 ? oddNonText(random) : pick(programs[name]);
    if (below(12) === 0) return oddValue(random);
    if (schema.enum) return pick(schema.enum);
    if (schema.type === 'boolean') return pick([true, false, 'true']);
    if (schema.type === 'integer') return pick([1, 2, 5, 50, '7', name === 'max_bytes' ? 1024 : 3]);
    if (schema.type === 'array')
      return range(1 + below(3)).map(() => make(schema.items, name, isAbsolute));
    if (schema.type === 'object') {
      const { properties = {}, required = [] } = schema;
      const op = properties.op && pick(properties.op.enum);
      const shape = stepFields.get(op);
      const isNeeded = (field) =>
        shape
          ? !shape[field].safeParse(undefined).success
          : required.includes(field) || field === 'idempotency_key';
      const fields = Object.keys(shape ?? properties).filter((field) =>
        isNeeded(field) ? below(30) > 0 : below(4) === 0,
      );
      const entries = fields.map((field) => [
        field,
        field === 'op' ? op : make(properties[field], field, isAbsolute),
      ]);
      return Object.fromEntries(below(25) === 0 ? [...entries, [pick(oddTexts), 1]] : entries);
    }
    if (/^(path|to|other|cwd|root|output_path)$/.test(name)) {
      const file =
        below(5) === 0
          ? pick(oddTexts)
          : pick(/cwd|root/.test(name) ? ['.', 'folder', 'a'] : names);
      return isAbsolute ? `${known.project}/${file}` : file;
    }
    return known[name]?.() ?? (below(2) === 0 ? 'z' : pick(oddTexts));
  };
}

test('every tool answers bad arguments with a clear error', async () => {
  const world = createWorld();
  const { project } = world;
  writeFiles(project, {
    a: `${'z'.repeat(60)}!\n`,
    binary: Buffer.from([0, 255, 254, 122]),
    'folder/b': 'z',
    'z/b': 'z',
    [range(9)
      .map(() => longName)
      .join('/')]: 'z',
  });
  symlinkSync('loop', path.join(project, 'loop'));
  execaSync('mkfifo', [path.join(project, 'pipe')]);
  await allow(world, { echo: fixture() });
  const host = await startHost(world);
  onTestFinished(() => world.cli('roots', 'remove', project));
  const finish = await watchHost(world, host);
  const agent = await world.connect({ env: { DSH_OPS_ENABLE_LEGACY_TOOLS: '1' } });
  const { tools } = await agent.client.listTools();
  const job = await agent.call('job_start', {
    command: `echo ${'z'.repeat(60)}!`,
    pty: true,
    wait_ms: 30_000,
  });
  const { details_ref: ref } = await agent.change([replace('folder/b', 'z', 'zz')]);
  const random = dice('arguments');
  const make = argumentMaker(random, {
    project,
    job_id: () => job.job_id,
    details_ref: () => ref,
    ref: () => ref,
    idempotency_key: () => crypto.randomUUID(),
  });
  const { counts, count } = tally();

  for (const { name, inputSchema } of tools.filter((tool) => !tool.name.startsWith('mcp__'))) {
    // A path 2,000 folders deep may have been made, which takes ripgrep seconds in each search.
    rmSync(path.join(project, 'z/z'), { recursive: true, force: true });
    for (let left = sized(15, 200) * (name === 'ops_batch' ? 15 : 1); left > 0; left -= 1) {
      const args = make(inputSchema, '', !name.startsWith('ops_'));
      const about = `${name} ${JSON.stringify(args).replaceAll(/(.{1,2})\1{30,}/g, '$1…')}`;
      const { content, isError } = await answered(
        agent.client.callTool({ name, arguments: args }),
        about,
      );
      count(isError ? 'clear errors' : 'accepted');
      expect(content[0].text.length, about).toBeLessThan(36_000);
      if (!isError) continue;
      // When several files all fail, `read_files` heads each with its code.
      const [{ text }] = content;
      const { error, code } = text.startsWith('==> ')
        ? { error: text, code: /error: (\w+)/.exec(text)?.[1] }
        : JSON.parse(text);
      expect(code, `${error} ${about}`).toMatch(/^(?!failed|outcome_unknown|unavailable)[a-z_]+$/);
      expect(error, about).not.toMatch(slip);
    }
  }
  expect(counts.accepted).toBeGreaterThan(counts['clear errors'] / 10);
  report('Bad arguments', { tools: tools.length - 1, ...counts, ...(await finish()) });
});

test('the heaviest valid and invalid calls leave the host standing', async () => {
  const world = createWorld();
  writeFiles(world.project, { large: 'a line of text.\n'.repeat(2 ** 20 - 1) });
  await world.approve(world.project);
  const finish = await watchHost(world, await startHost(world));
  const agent = await world.connect();
  const everyLine = replace('large', 'text', 'TEXT', { replace_all: true });
  expect((await agent.read([everyLine], { dry_run: true })).preview[0].diff).toContain(
    'Too much differs',
  );
  expect((await agent.change([everyLine])).status).toBe('completed');
  const steps = range(sized(100_000, 1_000_000)).map(() => ({}));
  for (const given of [steps, JSON.stringify(steps)])
    expect((await agent.read(given)).code).toBe('too_large');
  report('A 16 MiB diff and edit, and a million steps', await finish());
});
