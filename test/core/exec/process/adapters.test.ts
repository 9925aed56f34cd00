import { closeSync, openSync } from 'node:fs';
import { execa } from 'execa';
import koffi from 'koffi';
import { expect, test } from 'vitest';
import { parseProcessInfo } from '../../../../main/core/disk/restart-manager.ts';
import { powershellArguments } from '../../../../main/core/exec/commands/interpreters.ts';
import { parseLsof } from '../../../../main/core/exec/process/file-lockers.ts';
import { parseStat } from '../../../../main/core/exec/process/linux-processes.ts';
import { parsePs } from '../../../../main/core/exec/process/mac-processes.ts';
import { parseWindowsProcesses } from '../../../../main/core/exec/process/windows-processes.ts';
import { stitch } from '../../../../main/core/screenshots/stitch.ts';

// The Windows and macOS samples are written from the vendors' formats, not captured.

test("Restart Manager records are read as a C compiler lays out Microsoft's declaration", () => {
  const info = koffi.struct({
    Process: koffi.struct({ dwProcessId: 'uint32', ProcessStartTime: koffi.array('uint32', 2) }),
    strAppName: koffi.array('char16_t', 256),
    strServiceShortName: koffi.array('char16_t', 64),
    ApplicationType: 'int32',
    AppStatus: 'uint32',
    TSSessionId: 'uint32',
    bRestartable: 'int32',
  });
  const records = Buffer.alloc(3 * koffi.sizeof(info));
  const lockers = [
    { pid: 4120, name: 'Éditeur 界', type: 'RmMainWindow', code: 1 },
    { pid: 4, name: 'System', type: 'RmCritical', code: 1000 },
  ];
  for (const [index, { pid, name, code }] of lockers.entries()) {
    koffi.encode(records, index * koffi.sizeof(info), info, {
      Process: { dwProcessId: pid, ProcessStartTime: [1, 2] },
      strAppName: name,
      strServiceShortName: 'service',
      ApplicationType: code,
      AppStatus: 1,
      TSSessionId: 1,
      bRestartable: 1,
    });
  }
  expect(parseProcessInfo(records, 2)).toEqual(lockers.map(({ code, ...locker }) => locker));
});

test("Windows' process list is read with its mark, its CRLF and its missing paths", () => {
  const output =
    '\uFEFF4|0|1700000000000|155648|System|\r\n812|4|1700000005000|8192|é x.exe|C:\\Program Files\\é x.exe\r\n';
  expect(parseWindowsProcesses(output)).toEqual([
    { pid: 4, parent: 0, startedAt: 1.7e12, residentBytes: 155_648, name: 'System' },
    {
      pid: 812,
      parent: 4,
      startedAt: 1.7e12 + 5000,
      residentBytes: 8192,
      name: 'é x.exe',
      path: 'C:\\Program Files\\é x.exe',
    },
  ]);
});

test("macOS's ps is read with spaces in paths, without zombies, and with the tree's mark", () => {
  const start = '  501     1   499  2048 Ss   Tue Jan  6 09:05:01 2026     ';
  const zombie = '  502   501   499     0 Z+   Tue Jan  6 09:05:02 2026     <defunct>\n';
  expect(
    parsePs(`${start}/Applications/My App.app/Contents/MacOS/My App\n${zombie}`, 'path'),
  ).toEqual([
    {
      pid: 501,
      parent: 1,
      session: 499,
      residentBytes: 2048 * 1024,
      startedAt: Date.UTC(2026, 0, 6, 9, 5, 1),
      name: 'My App',
      path: '/Applications/My App.app/Contents/MacOS/My App',
    },
  ]);
  expect(parsePs(`${start}sleep 9 A=b c DECKHAND_TREE=abc.1 Z=1\n`, 'mark')[0].mark).toBe('abc.1');
});

test("a real lsof's fields are read", async () => {
  const descriptor = openSync(import.meta.filename, 'r');
  const { stdout } = await execa('lsof', ['+c', '0', '-w', '-F', 'pc', '--', import.meta.filename]);
  closeSync(descriptor);
  expect(parseLsof(stdout)).toContainEqual({
    pid: process.pid,
    name: expect.any(String),
    type: 'process',
  });
  expect(parseLsof('p7\ncGoogle Chrome\nf12\nftxt\np9\ncp1\nf3\n').map(({ name }) => name)).toEqual(
    ['Google Chrome', 'p1'],
  );
});

test("Linux's stat is read whatever the name holds", () => {
  const stat = (state) =>
    `7 (a) S 1 (b\n) ${state} 3 4 5 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 250 0 0\n`;
  expect(parseStat(stat('S'), 1000)).toMatchObject({
    pid: 7,
    name: 'a) S 1 (b\n',
    parent: 3,
    session: 5,
    startedAt: 3500,
  });
  expect(parseStat(stat('Z'), 1000)).toBeUndefined();
});

test('a PowerShell command travels with no character that a command line could change', () => {
  const command = `echo "é 'a' \\" $x"`;
  const script = powershellArguments(command).at(-1);
  expect(script).toMatch(/^[ !#-[\]-~]+$/);
  expect(
    Buffer.from(/String\('(.*?)'\)/.exec(script)[1], 'base64')
      .toString()
      .split('\n')[0],
  ).toBe(command);
});

test('displays are stitched where they stand, also left of and above the main one', () => {
  const tile = (x, y, width, height, value) => ({
    x,
    y,
    width,
    height,
    pixels: Buffer.alloc(width * height * 4, value),
  });
  const { width, height, pixels } = stitch([tile(0, 0, 2, 2, 1), tile(-1, -1, 1, 2, 2)]);
  expect([width, height]).toEqual([3, 3]);
  expect([...pixels].filter((_, index) => index % 4 === 0)).toEqual([2, 0, 0, 2, 1, 1, 0, 1, 1]);
});
