import path from 'node:path';
import { execa } from 'execa';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { approveSources } from '../support/installed.ts';
import { write } from '../support/steps.ts';
import { createWorld, writeFiles } from '../support/world.ts';
import { blocksOf, pages } from './pages.ts';

const examplesOf = (page) => blocksOf(page).filter(({ mark }) => mark !== 'text');

/** A reader's project, with what the examples take for granted. */
async function openProject() {
  const world = createWorld({ env: { DB_PASSWORD: 'example', WIKI_TOKEN: 'example' } });
  const bin = path.join(world.folder, 'bin');
  const command = world.command.map((word) => `'${word}'`).join(' ');
  writeFiles(bin, { deckhand: { content: `#!/bin/sh\nexec ${command} "$@"\n`, mode: 0o755 } });
  const scripts = { dev: 'echo ready in 1 ms; sleep 60' };
  writeFiles(world.project, {
    'package.json': JSON.stringify({ scripts }),
    '.npmrc': 'update-notifier=false',
  });
  writeFiles(world.home, { 'code/app/main.js': '' });
  await approveSources(world);

  // Connected only for a call, so that the made-up servers of a manifest are never started.
  async function call(tool, args) {
    const agent = await world.connect({ args: ['--only', 'ops,shell'] });
    const result = await agent.call(tool, args).finally(() => agent.close());
    expect(result.isError, JSON.stringify(result)).toBe(false);
    return result;
  }
  const steps = [write('src/app.ts', 'export {};\n')];
  const { details_ref: REF } = await call('ops_batch', { steps, idempotency_key: 'first' });
  const env = { ...world.env, REF, PATH: `${bin}${path.delimiter}${world.env.PATH}` };
  const shell = execa({ cwd: world.project, env, extendEnv: false, stdin: 'ignore' });
  return { world, call, shell };
}

function expectNpmScripts(body) {
  const names = body
    .trim()
    .split('\n')
    .map((line) => /^npm (?:run )?(\S+)/.exec(line)?.[1]);
  expect(Object.keys(manifest.scripts)).toEqual(expect.arrayContaining(names));
}

async function expectValidManifest({ world, shell }, body) {
  writeFiles(world.project, { '.agents/mcp.json': body });
  const { stdout } = await shell`deckhand trust . --yes`;
  expect(stdout.match(/^ {2}Trusted\./gm)).toHaveLength(Object.keys(parse(body).mcpServers).length);
}

test.each(pages.filter((page) => examplesOf(page).length > 0))(
  'the examples in %s work',
  async (page) => {
    expect.hasAssertions();
    const needsProject = examplesOf(page).some(({ mark }) => mark !== 'sh npm');
    const project = needsProject && (await openProject());
    let last = {};
    const fromLast = (key, value) => (value === '…' ? last[key] : value);

    for (const { mark, body } of examplesOf(page)) {
      const tool = /^json (\w+)$/.exec(mark)?.[1];
      if (tool) last = await project.call(tool, JSON.parse(body, fromLast));
      else if (mark === 'sh') await project.shell`bash -ec ${body}`;
      else if (mark === 'sh npm') expectNpmScripts(body);
      else if (mark === 'jsonc .agents/mcp.json') await expectValidManifest(project, body);
      else throw new Error(`Mark this block as docs/reference/architecture.md says:\n${body}`);
    }
  },
);
