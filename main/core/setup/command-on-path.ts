import path from 'node:path';
import type { ToggleState } from '../../contract/control/setup.ts';
import { Failure } from '../../platform/errors.ts';
import { realPathOf } from '../../platform/paths.ts';
import { localAppDataFolder, pathFolders, programOnPath, type Computer } from './computer.ts';
import {
  assertPermanentInstall,
  ownCommand,
  ownScript,
  type Command,
  type Installation,
} from './own-command.ts';
import { OwnFile, signature } from './own-file.ts';

/** Puts `deckhand` on PATH with a small script in a folder of the user's, so it needs no admin. */
export class CommandOnPath {
  readonly #computer: Computer;
  readonly #installation: Installation;
  readonly #file: OwnFile;

  constructor(computer: Computer, installation: Installation) {
    this.#computer = computer;
    this.#installation = installation;
    this.#file = new OwnFile(
      computer.platform === 'win32'
        ? path.join(localAppDataFolder(computer), 'Microsoft', 'WindowsApps', 'deckhand.cmd')
        : path.join(computer.home, '.local', 'bin', 'deckhand'),
    );
  }

  async get(): Promise<ToggleState> {
    const { filePath } = this.#file;
    const { owner, text } = await this.#file.read();
    const first = programOnPath(this.#computer, 'deckhand');
    if (owner !== 'deckhand' && first && isOwnProgram(first, this.#computer, this.#installation)) {
      const note = `${first} runs this Deckhand already.`;
      return { isOn: true, isAvailable: false, filePath: first, note };
    }
    if (owner === 'other')
      return { isOn: false, isAvailable: false, filePath, note: this.#file.inTheWay };
    if (owner === 'nobody') return { isOn: false, isAvailable: true, filePath, note: null };
    if (!text.includes(this.#mark())) {
      const note = `${filePath} runs another copy of Deckhand. Switch this on to run this one.`;
      return { isOn: false, isAvailable: true, filePath, note };
    }
    return { isOn: true, isAvailable: true, filePath, note: this.#whyNotFound(first) };
  }

  async set(isOn: boolean): Promise<ToggleState> {
    if (isOn) assertPermanentInstall(this.#installation);
    const { isAvailable, note } = await this.get();
    if (!isAvailable) throw new Failure('exists', note ?? '');
    const script = this.#computer.platform === 'win32' ? batchScript : shellScript;
    const command = ownCommand(this.#computer, this.#installation);
    await this.#file.write(isOn ? script(command) : undefined, 0o755);
    return this.get();
  }

  /** The part of the script that identifies this installation, on Node or Electron. */
  #mark(): string {
    const { program, args } = ownCommand(this.#computer, this.#installation);
    const word = args.find((each) => each === ownScript(this.#installation)) ?? program;
    return this.#computer.platform === 'win32' ? batchWord(word) : shellWord(word);
  }

  #whyNotFound(first: string | undefined): string | null {
    const { filePath } = this.#file;
    const folder = path.dirname(filePath);
    if (!pathFolders(this.#computer).includes(folder))
      return `If a new terminal does not find the command, add ${folder} to your PATH.`;
    return first && realPathOf(first) !== realPathOf(filePath)
      ? `${first} comes before it on PATH.`
      : null;
  }
}

/** True for the packaged launcher or the script itself, and for a link to one, such as npm makes. */
export function isOwnProgram(
  file: string,
  computer: Computer,
  installation: Installation,
): boolean {
  const { program, args } = ownCommand(computer, installation);
  return realPathOf(file) === (args.length === 0 ? program : ownScript(installation));
}

function shellScript({ program, args, variables }: Command): string {
  const settings = Object.entries(variables).map(([name, value]) => `${name}=${shellWord(value)}`);
  const words = [...settings, 'exec', ...[program, ...args].map(shellWord), '"$@"'];
  return `#!/bin/sh\n# ${signature}\n${words.join(' ')}\n`;
}

function shellWord(word: string): string {
  return `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

function batchScript({ program, args, variables }: Command): string {
  const run = `${[program, ...args].map(batchWord).join(' ')} %*`;
  return [
    '@echo off',
    `rem ${signature}`,
    'setlocal',
    // cmd reads a script in the console's code page, which is rarely UTF-8.
    ...(/^\p{ASCII}*$/u.test(run) ? [] : ['chcp 65001 >nul']),
    ...Object.entries(variables).map(([name, value]) => `set ${batchWord(`${name}=${value}`)}`),
    run,
    'exit /b %errorlevel%',
    '',
  ].join('\r\n');
}

function batchWord(word: string): string {
  return `"${word.replaceAll('%', '%%')}"`;
}
