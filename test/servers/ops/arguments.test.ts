import { expect, test } from 'vitest';
import { snapshot } from '../../support/files.ts';
import { read, write } from '../../support/steps.ts';
import { approvedProject, createWorld, writeFiles } from '../../support/world.ts';

test('bad arguments are refused by name', async () => {
  const { agent } = await approvedProject({ a: 'A' });
  const cases = [
    [{}, 'steps'],
    [{ steps: [] }, 'steps'],
    [{ steps: Array.from({ length: 513 }, () => read('a')) }, '512'],
    [{ steps: [read('a')], colour: 1 }, 'colour'],
    [{ steps: [read('a'), read('a', { content: '' })] }, 'steps[1]: Unrecognized key: "content"'],
    [{ steps: [read('a', { max_chars: 300_000 })] }, 'steps[0].max_chars'],
    [{ steps: [{ op: 'format_disk' }] }, 'read_text'],
    [{ steps: [read('a', { id: 's2' }), read('a')] }, '"s2" is used twice'],
    [{ steps: [read('a\0')] }, 'NUL'],
    [{ steps: [write('b', '')] }, 'idempotency_key'],
    [{ steps: [write('b', '')], idempotency_key: 'has space' }, 'idempotency_key'],
    [{ steps: '[{"op": ' }, 'steps'],
  ];
  for (const [args, named] of cases) {
    const result = await agent.call('ops_batch', args);
    expect(result, named).toEqual({
      isError: true,
      code: 'invalid_arguments',
      error: expect.stringContaining(named),
    });
  }
});

test('arrays, numbers and booleans may arrive as JSON strings, and null means not given', async () => {
  const { agent } = await approvedProject({ a: '1\n2\n' });
  const steps = JSON.stringify([read('a', { start_line: '2', limit: null })]);
  const receipt = await agent.call('ops_batch', {
    steps,
    dry_run: 'false',
    max_bytes: '2000',
    root: null,
  });
  expect(receipt.preview[0].value).toBe('2\n');
});

test.each([9, 12])('a %i MB request is too_large, and the next call works', async (megabytes) => {
  const { agent, project } = await approvedProject({ a: 'A' });
  const before = snapshot(project);
  expect(await agent.change([write('b', 'x'.repeat(megabytes * 1e6))])).toMatchObject({
    code: 'too_large',
    isError: true,
  });
  expect((await agent.read([read('a')])).status).toBe('completed');
  expect(snapshot(project)).toEqual(before);
});

test('what clients see of the ops tools changes only on purpose', async () => {
  const agent = await createWorld().connect({ args: ['--only', 'ops'] });
  const { tools } = await agent.client.listTools();
  expect(tools.map((tool) => tool.name)).toEqual(['ops_batch', 'ops_result']);
  for (const { inputSchema, description } of tools) {
    expect(JSON.stringify(inputSchema)).not.toMatch(/\$schema|\$ref|oneOf|anyOf|"type":\[/);
    expect(JSON.stringify(inputSchema).length).toBeLessThan(5000);
    expect(description.length).toBeLessThan(2000);
  }
  expect(tools).toMatchSnapshot();
});

test('the single-operation tools appear behind their flag, and return plain text', async () => {
  const world = createWorld();
  writeFiles(world.project, { 'a.txt': 'one\nTwo\n', 'b.md': 'two' });
  await world.approve(world.project, 'read');
  const { client } = await world.connect({ env: { DSH_OPS_ENABLE_LEGACY_TOOLS: '1' } });
  const text = async (name, args) =>
    (await client.callTool({ name, arguments: args })).content[0].text;
  expect(await text('ops_inspect_local_file', { path: 'a.txt', start_line: 2 })).toBe('Two\n');
  expect(await text('ops_glob', {})).toBe('a.txt\nb.md');
  expect(await text('ops_grep', { pattern: 'two' })).toBe('a.txt:2: Two\nb.md:1: two');
  expect(await text('ops_grep', { pattern: 'two', limit: 1 })).toMatch(
    /^a.txt:2: Two\n\[There are more/,
  );
  expect(JSON.parse(await text('ops_inspect_local_file', { path: '../x' })).code).toBe(
    'invalid_path',
  );
});
