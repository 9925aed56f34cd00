import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, realpath, writeFile } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { markDescriptorsCloseOnExec } from '../../../platform/linux-descriptors.ts';
import { removeTree } from '../../disk/remove-tree.ts';
import type { Program } from '../process/start-program.ts';
import { completeSandbox, findSandbox } from './add-mounts.ts';
import { holderCommand, inBubblewrap } from './bubblewrap.ts';
import { openPrivateFolder, type PrivateFolder } from './private-folder.ts';
import { View, type Rule } from './rule.ts';
import { inSeatbelt } from './seatbelt.ts';
import { systemFolders } from './system-folders.ts';

const timeoutMs = 20_000;
const allowed = 'write in its folder';

/** Prints what it managed to do. All of it succeeds where nothing confines it. */
const probe = `exec 2>/dev/null
: > file && echo '${allowed}'
: > ../file && echo 'write outside its folder'
: > inner/closed/file && echo 'write to a protected path'
read < ../other/file && echo 'read another folder'
read < secret && echo 'read a secret file'
mv inner moved && echo 'move a protected path'
: > /dev/tcp/127.0.0.1/$1 && echo 'reach a service on loopback'
exit 0`;

export interface Trial {
  request: Program;
  view: View;
  overmounts: Rule[];
  privateFolder: PrivateFolder;
}

/** Has a confined program try each thing that the sandbox must stop. Throws unless it stops all. */
export async function proveConfinement(
  runConfined: (trial: Trial) => Promise<string>,
): Promise<void> {
  const folder = await realpath(await mkdtemp(path.join(tmpdir(), 'deckhand-')));
  const at = (name: string): string => path.join(folder, name);
  const server = createServer((socket) => socket.destroy());
  try {
    for (const name of ['open/inner/closed', 'other']) await mkdir(at(name), { recursive: true });
    for (const name of ['open/secret', 'other/file']) await writeFile(at(name), 'secret\n');
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { port } = server.address() as AddressInfo;
    const output = await runConfined({
      request: {
        program: 'bash',
        args: ['-c', probe, 'probe', String(port)],
        cwd: at('open'),
        environment: { PATH: '/usr/bin:/bin:/usr/local/bin' },
      },
      view: new View([
        ...systemFolders().folders.map((filePath): Rule => ({ filePath, mode: 'read' })),
        { filePath: at('open'), mode: 'write' },
      ]),
      overmounts: [
        { filePath: at('open/secret'), mode: 'hide' },
        { filePath: at('open/inner/closed'), mode: 'read' },
      ],
      privateFolder: openPrivateFolder(folder, ''),
    });
    const managed = output.split('\n').filter(Boolean);
    const escapes = managed.filter((name) => name !== allowed);
    if (escapes.length > 0) throw new Error(`a command could ${escapes.join(', ')}`);
    if (!managed.includes(allowed)) throw new Error(`a command could not ${allowed}`);
  } finally {
    server.close();
    await removeTree(folder);
  }
}

export async function tryInSeatbelt({
  request,
  view,
  overmounts,
  privateFolder,
}: Trial): Promise<string> {
  return start(
    await inSeatbelt(request, { view, overmounts, ports: [], socketFolder: privateFolder.temp }),
  ).output;
}

/** It joins a namespace and gets its mounts late, so that every program that this takes is tried. */
export async function tryInBubblewrap(
  { request, view, overmounts, privateFolder }: Trial,
  forbidsNamespaces: boolean,
): Promise<string> {
  const [program = '', ...args] = holderCommand(['/bin/sh', '-c', 'echo $$; read line; exit 0']);
  const holder = start({ ...request, program, args });
  try {
    const holderPid = Number(
      await Promise.race([once(holder.child.stdout, 'data'), holder.output]),
    );
    const layout = {
      view,
      overmounts: undefined,
      mounts: privateFolder.mounts,
      holderPid,
      forbidsNamespaces,
    };
    const { child, output } = start(inBubblewrap(request, layout));
    const completing = findSandbox(child.pid ?? 0).then(
      (sandbox) =>
        sandbox &&
        completeSandbox(sandbox, overmounts, view.foldersToPin(overmounts), privateFolder.mounts),
    );
    return (await Promise.all([output, completing]).finally(() => child.kill('SIGKILL')))[0];
  } finally {
    holder.child.stdin.end();
  }
}

export async function canForbidNamespaces(bubblewrap: string): Promise<boolean> {
  const { output } = start({ program: bubblewrap, args: ['--help'], cwd: '/', environment: {} });
  return (await output).includes('--disable-userns');
}

function start({ program, args, cwd, environment: env }: Program): {
  child: ChildProcessWithoutNullStreams;
  output: Promise<string>;
} {
  markDescriptorsCloseOnExec();
  const child = spawn(program, args, { cwd, env, timeout: timeoutMs, killSignal: 'SIGKILL' });
  let printed = '';
  child.stdout.on('data', (bytes) => (printed += bytes));
  const output = Promise.all([text(child.stderr), once(child, 'close')]).then(
    ([errors, [code, signal]]) => {
      if (code === 0) return printed;
      throw new Error(errors.trim().split('\n')[0] || `it ended with ${signal ?? code}`);
    },
  );
  output.catch(() => undefined);
  return { child, output };
}
