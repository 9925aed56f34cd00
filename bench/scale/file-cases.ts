import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { sourceText } from '../data/source-text.ts';
import { measureBatch, thrice, type ScaleCase, type Stage } from './case.ts';

const MIB = 2 ** 20;

export const everyStep: ScaleCase = (stage) =>
  thrice(async () => {
    const folder = crypto.randomUUID();
    const paths = Array.from(
      { length: stage.times === 1 ? 51 : 512 },
      (_, index) => `${folder}/${index % 16}/${index}`,
    );
    const content = `${sourceText('steps', 1000)}old`;
    const run = (op: string, fields: (path: string) => object, extra?: object) =>
      measureBatch(
        stage,
        `512 \`${op}\` steps${extra ? ', dry run' : ''}`,
        paths.map((path) => ({ op, path, ...fields(path) })),
        paths.length,
        extra,
      );

    await run('mkdir', (path) => ({ path: `${path}.d` }));
    await run('write_text', () => ({ content }));
    for (const op of ['read_text', 'count_lines', 'sha256', 'exists']) await run(op, () => ({}));
    await run('assert_contains', () => ({ text: 'old' }));
    await run('copy', (path) => ({ to: `${path}.copy` }));
    await run('assert_equal', (path) => ({ other: `${path}.copy` }));
    await run('move', (path) => ({ path: `${path}.copy`, to: `${path}.moved` }));
    await run('delete', (path) => ({
      path: `${path}.moved`,
      expected_sha256: hash('sha256', content),
    }));
    await run('replace_text', () => ({ pattern: 'old', replacement: 'new' }), { dry_run: true });
    const { details_ref: ref } = await run('replace_text', () => ({
      pattern: 'old',
      replacement: 'new',
    }));
    await measureBatch(stage, '`undo` of 512 files', [{ op: 'undo', ref }], paths.length);
  });

export const largeEdits: ScaleCase = (stage) =>
  thrice(async () => {
    const text = `é${sourceText('large', Math.floor(1.55 * MIB) * stage.times)}first\nlast`;
    const edit = (title: string, content: string, fields: object, extra?: object) => {
      writeFileSync(join(stage.root, 'large.ts'), content);
      return measureBatch(
        stage,
        title,
        [{ op: 'replace_text', path: 'large.ts', ...fields }],
        1,
        extra,
      );
    };
    const end = { pattern: 'first\nlast', replacement: 'the\nend' };
    await edit('Edit a 16 MiB file', text, end);
    await edit('The same with CRLF', text.replaceAll('\n', '\r\n'), end);
    await edit('The same, dry run', text, end, { dry_run: true });
    await edit('Replace 400,000 words in it', text, {
      pattern: 'await',
      replacement: 'yield',
      replace_all: true,
      whole_word: true,
    });
  });

export const hugeLog: ScaleCase = async (stage) => {
  const block = sourceText('log', 10 * MIB);
  const blocks = 20 * stage.times;
  const folder = makeOnce(stage, 'log', (place) => {
    for (let count = 0; count < blocks; count += 1) appendFileSync(join(place, 'log'), block);
  });
  const lines = (block.split('\n').length - 1) * blocks;
  const step = { op: 'read_text', path: `${folder}/log`, start_line: lines - 10 };
  const { preview } = await measureBatch(stage, 'Read near the end of a 2 GB log', [step], 1);
  assert.equal(preview[0]?.lines, lines);
};

export const largeSearches: ScaleCase = async (stage) => {
  const files = 30_000 * stage.times;
  const tree = makeOnce(stage, 'tree', (place) => {
    for (let index = 0; index < files; index += 1) {
      const folder = join(place, `${index % 97}`, `${index % 3007}`);
      mkdirSync(folder, { recursive: true });
      writeFileSync(
        join(folder, `${index}.ts`),
        `${'usual line\n'.repeat(4)}${index < 5 ? 'rare' : ''}`,
      );
    }
  });
  const minified = makeOnce(stage, 'minified', (place) => {
    const line = sourceText('minified', 2 * MIB).replaceAll('\n', ' ');
    for (let index = 0; index < 10 * stage.times; index += 1)
      writeFileSync(join(place, `${index}.js`), line);
  });
  const search = (title: string, root: string, step: object, rows: number) =>
    measureBatch(stage, title, [step], rows, { root });
  await thrice(async () => {
    await search('`glob` in 300,000 files', tree, { op: 'glob', limit: 1000 }, 1000);
    await search('`grep` for a rare word in them', tree, { op: 'grep', pattern: 'rare' }, 5);
    await search(
      '`grep_many` with a term on a million lines',
      tree,
      { op: 'grep_many', patterns: ['usual', 'rare'] },
      10,
    );
    await search(
      '`grep` in 200 MiB of minified files',
      minified,
      { op: 'grep', pattern: 'rudder' },
      10 * stage.times,
    );
    const found = await stage.measure('`grep_files` in 300,000 files', () =>
      stage.session.call('grep_files', { pattern: 'ra+re', path: join(stage.root, tree) }),
    );
    assert.equal(found.match(/line_number/g)?.length, 5);
  });
};

export const manyRows: ScaleCase = async (stage) => {
  writeFileSync(
    join(
      stage.root,
      makeOnce(stage, 'rows', () => undefined),
      'lines',
    ),
    'hit\n'.repeat(1000),
  );
  const steps = Array.from({ length: 5 * stage.times }, () => ({
    op: 'grep',
    pattern: 'hit',
    limit: 1000,
  }));
  await thrice(async () => {
    const { details_ref: ref } = await measureBatch(
      stage,
      'A batch with 50,000 rows',
      steps,
      steps.length * 1000,
      { root: `rows-${stage.times}` },
    );
    const page = { details_ref: ref, step_ids: [`s${steps.length}`], offset: 990 };
    assert.match(
      await stage.measure('`ops_result`, filtered to its last rows', () =>
        stage.session.call('ops_result', page),
      ),
      /"line":1000/,
    );
    await stage.measure('`ops_result`, releasing them', () =>
      stage.session.call('ops_result', { details_ref: ref, action: 'release' }),
    );
  });
};

function makeOnce({ root, times }: Stage, name: string, fill: (folder: string) => void): string {
  const folder = join(root, `${name}-${times}`);
  if (!existsSync(folder)) {
    mkdirSync(folder);
    fill(folder);
    execaSync('sync', ['--file-system', folder]);
  }
  return `${name}-${times}`;
}
