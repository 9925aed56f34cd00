import { expect, test } from 'vitest';
import { throughOpen, throughWmi } from '../../main/ipc/independent-launch.ts';

const program = '/Applications/My Apps/Deckhand.app/Contents/MacOS/Deckhand';

test('on macOS the app is started by `open`, and a headless host is not', () => {
  const opened = throughOpen({ program, args: ['--background'], variables: {} }, '/s t', '/log');
  expect([opened.program, ...opened.args.slice(3)]).toEqual([
    '/usr/bin/open',
    '--stderr',
    '/log',
    '--env',
    'DECKHAND_HOME=/s t',
    '-a',
    '/Applications/My Apps/Deckhand.app',
    '--args',
    '--background',
  ]);
  const headless = { program, args: ['serve'], variables: { ELECTRON_RUN_AS_NODE: '1' } };
  expect(throughOpen(headless, '/state', '/log')).toBe(headless);
});

test('on Windows a path reaches WMI as a variable, never as script', () => {
  const odd = String.raw`C:\it's $(x)\deckhand.exe`;
  const { args, variables } = throughWmi({ program: odd, args: ['start'], variables: { A: 'b' } });
  expect(variables).toEqual({ A: 'b', DECKHAND_COMMAND: `"${odd}" "start"` });
  expect(args.join(' ')).not.toMatch(/"|deckhand\.exe/);
});
