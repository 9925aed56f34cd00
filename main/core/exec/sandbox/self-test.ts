import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { markDescriptorsCloseOnExec } from '../process/linux-descriptors.ts';
import type { Program } from '../process/start-program.ts';
import { settle, type Rule } from './rule.ts';

const timeoutMs = 20_000;
const allowed = 'write in its folder';

/** Prints what it managed to do. All of it succeeds where nothing confines it. */
const probe = `
const fs = require('node:fs');
const tries = {
  '${allowed}': () => fs.writeFileSync('open/file', ''),
  'write outside its folder': () => fs.writeFileSync('file', ''),
  'write to a protected path': () => fs.writeFileSync('open/inner/closed/file', ''),
  'read a hidden folder': () => fs.readFileSync('hidden/file'),
  'read a hidden file': () => fs.readFileSync('open/secret'),
  'move a protected path': () => fs.renameSync('open/inner', 'open/moved'),
  'reach a Unix socket': () => require('node:events').once(require('node:net').connect('socket'), 'connect'),
};
const done = Object.entries(tries).map(async ([name, act]) => (await act(), name));
Promise.allSettled(done).then((all) => {
  fs.writeSync(1, JSON.stringify(all.flatMap(({ value }) => value ?? [])));
  process.exit();
});`;

type Wrap = (program: Program, rules: Rule[]) => Promise<Program> | Program;

/** Has a confined program try each thing that the sandbox must stop. Throws unless it stops all. */
export async function proveConfinement(wrap: Wrap): Promise<void> {
  const folder = await realpath(await mkdtemp(path.join(tmpdir(), 'deckhand-')));
  const at = (name: string): string => path.join(folder, name);
  const server = createServer((socket) => socket.destroy());
  try {
    for (const name of ['open/inner/closed', 'hidden']) await mkdir(at(name), { recursive: true });
    for (const name of ['open/secret', 'hidden/file']) await writeFile(at(name), 'secret');
    await once(server.listen(at('socket')), 'listening');
    const rules = settle([
      { filePath: at('open'), mode: 'write' },
      { filePath: at('open/inner/closed'), mode: 'read' },
      { filePath: at('open/secret'), mode: 'hide' },
      { filePath: at('hidden'), mode: 'hide' },
    ]);
    const environment = { ...process.env, ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: '' };
    const request = { program: process.execPath, args: ['-e', probe], cwd: folder, environment };
    const managed = JSON.parse(await run(await wrap(request, rules))) as string[];
    const escapes = managed.filter((name) => name !== allowed);
    if (escapes.length > 0) throw new Error(`a command could ${escapes.join(', ')}`);
    if (!managed.includes(allowed)) throw new Error(`a command could not ${allowed}`);
  } finally {
    server.close();
    await rm(folder, { recursive: true, force: true });
  }
}

async function run({ program, args, cwd, environment: env }: Program): Promise<string> {
  markDescriptorsCloseOnExec();
  return new Promise((resolve, reject) => {
    const options = { cwd, env, timeout: timeoutMs, killSignal: 'SIGKILL' } as const;
    execFile(program, args, options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      reject(
        new Error(stderr.trim().split('\n')[0] || `it ended with ${error.signal ?? error.code}`),
      );
    });
  });
}
