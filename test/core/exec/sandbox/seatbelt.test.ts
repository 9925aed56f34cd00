import path from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { mktempScript } from '../../../../main/core/exec/sandbox/mac-temp.ts';
import { View } from '../../../../main/core/exec/sandbox/rule.ts';
import { inSeatbelt } from '../../../../main/core/exec/sandbox/seatbelt.ts';
import { createWorld } from '../../../support/world.ts';

test.skipIf(process.platform === 'win32')(
  "macOS's command line keeps text as text, and its profile opens only the proxy's port",
  async () => {
    const root = "/code/it's [x]";
    const request = {
      program: 'sh',
      args: ['-c', 'echo "$0$A$TMPDIR$DECKHAND_TREE"', `'$(a)"`],
      cwd: root,
      environment: { A: '$b c', TMPDIR: '/own' },
    };
    const { args, environment } = await inSeatbelt(request, {
      view: new View([{ filePath: root, mode: 'write' }]),
      overmounts: [
        { filePath: `${root}/.vscode`, mode: 'read' },
        { filePath: `${root}/.env`, mode: 'hide' },
      ],
      ports: [3128],
      socketFolder: '/own',
    });
    expect(environment).not.toHaveProperty('A');
    const printing = args[1].replace(/^exec/, String.raw`printf '%s\0'`);
    const words = execaSync('sh', ['-c', printing]).stdout.split('\0');
    const [profile, shell, ...command] = words.slice(words.indexOf('-p') + 1);
    expect(execaSync(shell, command, { env: { DECKHAND_TREE: '#1' } }).stdout).toBe(
      `'$(a)"$b c/own#1`,
    );

    const rules = profile.split(/^(?=\()/m);
    const actionsOn = (filePath) =>
      rules
        .filter((rule) => rule.includes(`(subpath "${filePath}")`))
        .map((rule) => rule.split('\n')[0]);
    expect(actionsOn(root).join()).toContain('(allow file-write*');
    expect(actionsOn(`${root}/.vscode`).join()).toContain('(deny file-write*');
    expect(actionsOn(`${root}/.env`).join()).toContain('(deny file-read*');
    expect(actionsOn('/Users').join()).toContain('(deny file-read*');
    expect(profile.match(/remote ip .*/g)).toEqual(['remote ip "localhost:3128"))']);
    expect(profile).not.toContain('(allow network*)');
    expect(profile).not.toContain(process.cwd());
  },
);

test.skipIf(process.platform === 'win32')("the sandbox's mktemp for macOS uses TMPDIR", () => {
  const { home, project } = createWorld();
  const made = (...args) =>
    execaSync('sh', ['-c', mktempScript, 'mktemp', ...args], {
      cwd: project,
      env: { TMPDIR: home },
    }).stdout;
  expect([made(), made('-d'), made('-d', '-t', 'a b')].map((each) => path.dirname(each))).toEqual([
    home,
    home,
    home,
  ]);
  expect([made('-t', 'a b'), made('-d', 'own.XXXXXX')]).toEqual([
    expect.stringMatching(/\/a b\.\w+$/),
    expect.stringMatching(/^own\.\w+$/),
  ]);
});
