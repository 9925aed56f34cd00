import { appendFileSync } from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import * as fc from 'fast-check';
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { pdfOf } from '../../support/files.ts';
import { approvedProject, writeFiles } from '../../support/world.ts';

const numbers = (count) =>
  Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('');

test('files come with line numbers, by range, and one that fails stops no other', async () => {
  const { agent, project } = await approvedProject({
    a: '\uFEFFone\r\ntwo',
    b: numbers(9),
    'c:1': 'colon',
    '.env': 'hunter2',
    bin: '\0',
  });
  expect(await agent.readFiles(['a', `${project}/b:2-3`, 'b:-2', 'c:1'])).toBe(
    '==> a\n1\tone\n2\ttwo\n==> b (lines 2-3 of 9)\n2\tline 2\n3\tline 3\n==> b (lines 8-9 of 9)\n8\tline 8\n9\tline 9\n==> c:1\n1\tcolon\n',
  );
  const text = await agent.readFiles(['none', '.env', 'bin', 'b:20', '../../x', 'a']);
  expect(text.match(/(?<=error: )\w+/g)).toEqual([
    'not_found',
    'protected',
    'binary',
    'invalid_arguments',
    'invalid_path',
  ]);
  expect(text).toContain('2\ttwo');
});

test('the room is shared, and following what it says gives every line once', async () => {
  const { agent, project } = await approvedProject();
  const file = fc.array(fc.constantFrom('', 'a', '😀é', 'long '.repeat(30)), {
    minLength: 1,
    maxLength: 120,
    size: 'max',
  });
  const property = fc.property(
    fc.array(file, { minLength: 1, maxLength: 5 }),
    fc.integer({ min: 1024, max: 9000 }),
    async (files, room) => {
      const names = files.map((_, index) => `f${index}`);
      writeFiles(
        project,
        Object.fromEntries(files.map((lines, index) => [names[index], `${lines.join('\n')}\n`])),
      );
      const got = files.map(() => []);
      for (let paths = names; paths.length > 0;) {
        const text = await agent.readFiles(paths, { max_bytes: room });
        expect(Buffer.byteLength(text)).toBeLessThanOrEqual(room);
        for (const part of text.split('==> f').slice(1))
          got[part[0]].push(...Array.from(part.matchAll(/^\d+\t(.*)/gm), ([, line]) => line));
        paths = [
          ...(text.match(/(?<=go on with )[^)]+/g) ?? []),
          ...(/another call: (.*)\]/.exec(text)?.[1].split(', ') ?? []),
        ];
      }
      expect(got).toEqual(files);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test('the ends of a huge log are read without the rest', async () => {
  const { agent, project } = await approvedProject({ log: numbers(9000) });
  execaSync('truncate', ['-s', '200G', path.join(project, 'log')]);
  appendFileSync(path.join(project, 'log'), numbers(30_000));
  expect(await agent.readFiles(['log:-2', 'log:2-2'])).toBe(
    '==> log (lines -2 to -1)\n-2\tline 29999\n-1\tline 30000\n==> log (lines 2-2)\n2\tline 2\n',
  );
});

test('a folder gives its tree, which folds up when it is large, and a glob its files', async () => {
  const many = Object.fromEntries(
    Array.from({ length: 300 }, (_, index) => [`big/deep/file-${index}`, '']),
  );
  const { agent } = await approvedProject({
    ...many,
    'src/a b.ts': 'a',
    'src/c.ts': 'c',
    'src/lib/d.js': '',
    'src/node_modules/x': '',
  });
  expect(await agent.readFiles(['src'])).toMatch(
    /^==> src\/ \(3 files\)\nsrc\/: "a b.ts" c.ts\nsrc\/lib\/: d.js\n\[Skipped 1 folder .*node_modules/,
  );
  expect(await agent.readFiles(['.'], { max_bytes: 1024 })).toContain(
    'big/deep/ (300 files)\nsrc/: "a b.ts" c.ts\n',
  );
  expect(await agent.readFiles(['src/*.ts'])).toBe('==> src/a b.ts\n1\ta\n==> src/c.ts\n1\tc\n');
});

test('an image, a PDF and a notebook are read as such, and a damaged one gets a clear error', async () => {
  const png = PNG.sync.write(new PNG({ width: 3, height: 2 }));
  const cells = [
    {
      cell_type: 'code',
      source: ['print(1)\n', 'plot()'],
      outputs: [{ text: ['1\n'] }, { data: { 'image/png': 'AAAA' } }],
    },
  ];
  const { agent } = await approvedProject({
    'a.PNG': png,
    'a.pdf': pdfOf(['First', 'Second']),
    'a.ipynb': `\uFEFF${JSON.stringify({ cells })}`,
    'cut.png': png.subarray(0, 40),
    'cut.pdf': '%PDF-1.4 nothing',
    'cut.ipynb': '{"cells": [',
    'huge.png': Buffer.alloc(4_000_000),
  });
  const { content } = await agent.client.callTool({
    name: 'read_files',
    arguments: { paths: ['a.PNG', 'a.pdf:2', 'a.ipynb'] },
  });
  expect(content[1]).toEqual({
    type: 'image',
    mimeType: 'image/png',
    data: png.toString('base64'),
  });
  expect(content[0].text).toMatch(
    /3×2[^]*2-2 of 2\)\n--- page 2\nSecond\n[^]*cell 1, code\n2\tprint\(1\)\n3\tplot\(\)\n[^]*\[image\/png\]/,
  );
  expect(await agent.readFiles(['cut.*', 'huge.png'])).toMatch(
    /notebook is damaged[^]*PDF cannot be read[^]*image is damaged[^]*too_large/,
  );
});
