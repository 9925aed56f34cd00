import { closeSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { openPipe } from '../../../platform/linux-descriptors.ts';
import type { Started } from './start-program.ts';

const readBytes = 64 * 1024;

/** The bytes are valid only during the call. */
export type Sink = (bytes: Buffer) => void;
type Start<Program> = (stdout: 'pipe' | number, stderr: 'pipe' | number) => Promise<Program>;

let sharedBuffer: Buffer | undefined;

/**
 * Starts a program with its output going to two sinks. `drained` settles when no process can
 * write any more.
 *
 * Node's own "pipes" are sockets, which Linux refuses to open as /dev/stdout or /dev/stderr, and
 * they allocate for every read. So on Linux these are real pipes, read into one buffer.
 */
export async function readOutput<Program extends Started>(
  start: Start<Program>,
  [onStdout, onStderr]: [Sink, Sink],
): Promise<Program & { drained: Promise<true> }> {
  if (process.platform !== 'linux') {
    const started = await start('pipe', 'pipe');
    const { stdout, stderr } = started.child;
    const streams = [stdout?.on('data', onStdout), stderr?.on('data', onStderr)];
    return { ...started, drained: allClosed(streams.filter((stream) => stream !== undefined)) };
  }

  const buffer = (sharedBuffer ??= Buffer.allocUnsafe(readBytes));
  const writeEnds: number[] = [];
  const readers: Socket[] = [];
  const connect = (sink: Sink): number => {
    const [fd, writeEnd] = openPipe();
    const callback = (size: number): true => {
      sink(buffer.subarray(0, size));
      return true;
    };
    readers.push(new Socket({ fd, writable: false, onread: { buffer, callback } }));
    writeEnds.push(writeEnd);
    return writeEnd;
  };
  try {
    const started = await start(connect(onStdout), connect(onStderr));
    return { ...started, drained: allClosed(readers) };
  } finally {
    for (const writeEnd of writeEnds) closeSync(writeEnd);
  }
}

async function allClosed(streams: Readable[]): Promise<true> {
  const closing = streams.map(
    (stream) => new Promise((resolve) => stream.on('error', console.error).once('close', resolve)),
  );
  await Promise.all(closing);
  return true;
}
