import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { repository } from '../../scripts/locations.ts';
import { connectDeckhand } from '../contenders/deckhand.ts';
import { ripgrep } from '../contenders/floor.ts';
import { makeFolder } from '../data/folders.ts';
import { tokensOf } from '../tokens.ts';
import type { Bench, Row } from '../workload.ts';

/** What replies cost beside a shell's plain text, on the source of zod. */
export async function plainText(bench: Bench): Promise<Row[]> {
  const root = makeFolder(bench);
  cpSync(join(repository, 'node_modules/zod/src'), join(root, 'src'), { recursive: true });
  const session = await connectDeckhand(bench, 'headless', root);
  const listings = {
    floor: (await execa('find', ['src', '-type', 'f'], { cwd: root })).stdout,
    headless: await session.call('read_files', { paths: ['src'] }),
  };
  const searches = {
    floor: await (await ripgrep(bench, root, ['-n', 'finalizeIssue']))(),
    headless: await session.call('grep_files', { pattern: 'finalizeIssue' }),
  };
  for (const file of listings.floor.split('\n'))
    assert.ok(listings.headless.includes(file.split('/').at(-1) ?? ''));
  assert.equal(
    searches.headless.match(/"line_number"/g)?.length,
    searches.floor.trim().split('\n').length,
  );
  return [
    {
      title: 'List a folder (the floor is `find`)',
      unit: 'tokens',
      values: tokensOf(listings),
      target: { limit: 1.1, of: 'floor' },
    },
    {
      title: 'Search for a symbol (the floor is `rg -n`)',
      unit: 'tokens',
      values: tokensOf(searches),
      target: { limit: 1.4, of: 'floor' },
    },
  ];
}
