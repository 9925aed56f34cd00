import { fstatSync, openSync } from 'node:fs';
import { ReadStream } from 'node:tty';

let input: ReadStream | undefined;

/** What the user types or pipes in. `isTTY` says which. */
export function userInput(): ReadStream {
  return (input ??= windowsConsole() ?? process.stdin);
}

/** Electron is no console program, so Windows passes it pipes and files, but not the keyboard. */
function windowsConsole(): ReadStream | undefined {
  if (process.platform !== 'win32' || !process.versions['electron'] || process.stdin.isTTY)
    return undefined;
  try {
    if (!fstatSync(0).isCharacterDevice()) return undefined;
    return new ReadStream(openSync(String.raw`\\.\CONIN$`, 'r+'));
  } catch {
    return undefined;
  }
}
