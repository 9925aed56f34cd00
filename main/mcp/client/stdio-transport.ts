import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { waitAtMost } from '../../platform/async.ts';
import { Failure } from '../../platform/errors.ts';
import { parseExactJson } from '../../platform/json.ts';
import { splitLines } from '../../platform/lines.ts';
import { mebibyte } from '../../platform/units.ts';
import type { Message } from '../json-rpc.ts';
import { maxMessageBytes, type ServerTransport, type TransportEvents } from './transport.ts';

const stderrTimeoutMs = 200;
const stderrTailChars = 4096;
const shutdownTimeoutMs = 200;
const floodPauseMs = 5;

export interface ServerProcess {
  child: ChildProcess;
  exited: Promise<{ code: number; signal: string | null }>;
  /** Kills it and its descendants. */
  kill(): Promise<void>;
  /** Names the likely cause of a failure, given the end of its stderr. */
  explainError?: ((stderr: string) => string | undefined) | undefined;
}

export function openStdioTransport(
  server: ServerProcess,
  events: TransportEvents,
): ServerTransport {
  const { child, exited } = server;
  const { stdin, stdout, stderr } = child;
  if (!stdin || !stdout || !stderr) throw new Failure('failed', 'The system gave it no pipes.');

  function onLine(line: string): void {
    const message = parseMessage(line);
    if (message) return events.onMessage(message);
    if (line.trim() !== '') events.onLog(`[stdout] ${line}\n`);
    throttle(stdout);
  }
  function onOversize(): void {
    const limit = `${maxMessageBytes / mebibyte} MiB`;
    events.onLost(new Failure('too_large', `It sent a message of more than ${limit}.`));
  }
  stdout.on('data', splitLines(maxMessageBytes, { onLine, onOversize }));
  let stderrTail = '';
  stderr.setEncoding('utf8').on('data', (text: string) => {
    stderrTail = (stderrTail + text).slice(-stderrTailChars);
    events.onLog(text);
    throttle(stderr);
  });

  const drained = once(child, 'close').catch(() => undefined);
  void exited.then(async ({ code, signal }) => {
    // A child of its own may hold the pipes open for ever.
    await waitAtMost(drained, stderrTimeoutMs);
    const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
    const explanation = code !== 0 && server.explainError?.(stderrTail);
    events.onLost(new Failure('unavailable', `It ${how}.${explanation ? ` ${explanation}` : ''}`));
  });

  return {
    kind: 'stdio',
    send: (message) => void stdin.write(`${JSON.stringify(message)}\n`),
    async close() {
      stdin.end();
      await waitAtMost(exited, shutdownTimeoutMs);
      await server.kill();
      for (const stream of [stdin, stdout, stderr]) stream.destroy();
    },
  };
}

function parseMessage(line: string): Message | undefined {
  // Looking first spares a thrown error for each line of a flood.
  if (!line.includes('"jsonrpc"')) return undefined;
  try {
    const message = parseExactJson(line.trim()) as Message;
    return message.jsonrpc === '2.0' ? message : undefined;
  } catch {
    return undefined;
  }
}

/** A server that floods its log is slowed down, so that the host is not. */
function throttle(stream: Readable | null): void {
  if (!stream || stream.isPaused()) return;
  stream.pause();
  setTimeout(() => stream.resume(), floodPauseMs).unref();
}
