import path from 'node:path';
import { execaNode } from 'execa';
import { expect, test } from 'vitest';
import { builtCommand } from '../../scripts/locations.ts';

test('the checks that hold on every system pass on this one', async () => {
  const checks = path.join(import.meta.dirname, 'fixtures/checks.ts');
  const { all, exitCode } = await execaNode(checks, [builtCommand], {
    all: true,
    reject: false,
    nodeOptions: [],
  });
  expect(exitCode, all).toBe(0);
});
