import { readSync } from 'node:fs';
import { spawn, type IPty } from 'node-pty';
import { Failure } from '../../../platform/errors.ts';
import { mebibyte } from '../../../platform/units.ts';
import { publish, type JobFiles } from '../jobs/job-files.ts';
import type { JobSpec } from '../jobs/protocol.ts';
import { createJobObject } from '../process/job-objects.ts';
import { treeMarkVariable } from '../process/process-tree.ts';
import { RotatingLog } from '../process/rotating-log.ts';
import { requireProgram } from '../process/start-program.ts';
import type { RunningProgram } from './running-program.ts';
import { TerminalRenderer } from './terminal-renderer.ts';

const size = { cols: 120, rows: 30 };
const maxBacklogBytes = 4 * mebibyte;

/** What node-pty's terminal has on Unix beyond its declared type. */
interface UnixPty {
  fd: number;
  setEncoding(encoding: string): void;
  on(event: 'end', listener: () => void): void;
}

export async function runOnTerminal(
  { program, mark }: JobSpec,
  files: JobFiles,
  onOutput: () => void,
): Promise<RunningProgram> {
  const { args, cwd, environment, isVerbatim } = program;
  const [raw, text] = [new RotatingLog(files.raw), new RotatingLog(files.combined)];
  const startedAt = Date.now();
  const pty = spawn(requireProgram(program), isVerbatim ? args.join(' ') : args, {
    ...size,
    cwd,
    name: 'xterm-256color',
    env: { ...environment, [treeMarkVariable]: mark },
  });
  const renderer = new TerminalRenderer(size, text, (reply) => pty.write(reply));
  const flush = (): void => void publish(files.screen, renderer.snapshot());
  flush();

  let backlogBytes = 0;
  let rendered = Promise.resolve();
  const take = (output: string | Buffer): void => {
    const bytes = Buffer.from(output);
    raw.append(bytes);
    if ((backlogBytes += bytes.length) > maxBacklogBytes) pty.pause();
    rendered = renderer.write(bytes).then(() => {
      if ((backlogBytes -= bytes.length) <= maxBacklogBytes) pty.resume();
      return onOutput();
    });
  };
  if (process.platform === 'win32') pty.onData(take);
  else readToTheEnd(pty, take);

  const tree: RunningProgram['tree'] = { mark, root: { pid: pty.pid, startedAt } };
  const exitCode = new Promise<number>((resolve) => {
    pty.onExit(({ exitCode: code, signal }) => {
      tree.exitedAt = Date.now();
      resolve(signal ? 128 + signal : code);
    });
  });
  if (process.platform === 'win32') {
    const addToJobObject = createJobObject(mark);
    // The pid is known only once the console has connected, which it shows by drawing itself.
    await Promise.race([new Promise((resolve) => pty.onData(resolve)), exitCode]);
    if (!pty.pid) throw new Failure('failed', 'Windows could not open a terminal for the job.');
    addToJobObject((tree.root.pid = pty.pid));
  }
  const terminal: RunningProgram['terminal'] = {
    write: (input) => pty.write(input),
    resize(columns, rows) {
      pty.resize(columns, rows);
      renderer.resize(columns, rows);
      onOutput();
    },
  };
  const drained = exitCode.then(() => rendered).then(() => true as const);
  return { tree, logs: [raw, text], exitCode, drained, terminal, flush };
}

/** Node ends the stream when the terminal hangs up, though the kernel may still hold output. */
function readToTheEnd(pty: IPty, take: (bytes: Buffer) => void): void {
  const unix = pty as IPty & UnixPty;
  // One character for each byte: the stream's own decoder would break one that the end splits.
  unix.setEncoding('latin1');
  pty.onData((text) => take(Buffer.from(text, 'latin1')));
  unix.on('end', () => {
    const buffer = Buffer.alloc(4096);
    try {
      for (let count; (count = readSync(unix.fd, buffer)) > 0;) take(buffer.subarray(0, count));
    } catch {
      // EIO is the real end.
    }
  });
}
