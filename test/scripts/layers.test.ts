import { cp, mkdir, mkdtempDisposable, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { repository } from '../../scripts/locations.ts';

const VIOLATIONS = {
  'main/core/disk/up.ts': "export * from '../../host/a.ts';",
  'main/core/access/up.ts': "export type * from '../exec/jobs/a.ts';",
  'main/core/exec/process/up.ts': "export * from '../a.ts';",
  'main/core/disk/sdk.ts': "export * from '@modelcontextprotocol/sdk/types.js';",
  'main/core/exec/stray/a.ts': "export * from 'node:fs';",
  'main/core/disk/stray/a.ts': "export * from 'node:fs';",
  'main/core/loose.ts': "export * from 'node:fs';",
  'main/servers/ops/sibling.ts': "export * from '../shell/a.ts';",
  'main/host/electron.ts': "import { app } from 'electron'; app.quit();",
  'main/host/lazy.ts': "await import('../desktop/a.ts');",
  'main/cli/store.ts': "require('electron-store');",
  'main/bridge/library.ts': "export * from 'zod';",
  'main/ipc/value.ts': "export * from '../contract/a.ts';",
  'main/contract/node.ts': "export * from 'node:fs';",
  'renderer/core.ts': "export type A = import('../main/core/disk/a.ts').A;",
};

const ALLOWED = {
  'main/desktop/tray.ts': "export * from 'electron'; export * from '../core/disk/a.ts';",
  'main/core/exec/jobs/down.ts': "export * from '../a.ts'; export * from '../../disk/a.ts';",
  'main/mcp/server/server.ts': "export * from '@modelcontextprotocol/sdk/types.js';",
  'main/servers/ops/own.ts': "export * from './a.ts'; export * from '../tool.ts';",
  'main/bridge/relay.ts': "export * from 'node:net'; export * from '../ipc/a.ts';",
  'main/ipc/type.ts': "export type { A } from '../contract/a.ts';",
  'main/contract/schema.ts': "export * from 'zod';",
  'preload/index.ts': "export * from 'electron'; export * from '../main/contract/a.ts';",
};

const CYCLE = {
  'main/core/disk/egg.ts': "export * from './hen.ts';",
  'main/core/disk/hen.ts': "export * from './egg.ts';",
};

let diagnostics;

// The real linter with the real settings, on a throwaway tree.
beforeAll(async () => {
  await using tree = await mkdtempDisposable(join(tmpdir(), 'deckhand-layers-'));
  for (const path of ['package.json', 'oxlint.config.ts', 'scripts/lint']) {
    await cp(join(repository, path), join(tree.path, path), { recursive: true });
  }
  await symlink(join(repository, 'node_modules'), join(tree.path, 'node_modules'), 'junction');
  for (const [path, source] of Object.entries({ ...VIOLATIONS, ...ALLOWED, ...CYCLE })) {
    await mkdir(dirname(join(tree.path, path)), { recursive: true });
    await writeFile(join(tree.path, path), source);
  }
  const { stdout } = await execa('oxlint', ['--format=json', 'main', 'preload', 'renderer'], {
    cwd: tree.path,
    preferLocal: true,
    reject: false,
  });
  ({ diagnostics } = JSON.parse(stdout));
});

test('the linter reports each import that breaks a layer rule, and no other', () => {
  expect(filesWith('deckhand(layers)')).toEqual(Object.keys(VIOLATIONS).toSorted());
});

test('the linter reports an import cycle', () => {
  expect(filesWith('import(no-cycle)')).toEqual(Object.keys(CYCLE));
});

function filesWith(rule) {
  return diagnostics
    .filter(({ code }) => code === rule)
    .map(({ filename }) => filename)
    .toSorted();
}
