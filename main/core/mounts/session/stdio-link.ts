import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { splitLines } from '../../../base/lines.ts';
import { Failure } from '../../failure.ts';
import type { Launcher, LaunchRequest } from '../../process/launch.ts';
import { blameSandbox } from '../../sandbox/blame.ts';
import { mebibyte } from '../../units.ts';
import { waitAtMost } from '../../wait.ts';
import type { Link, LinkEvents } from './link.ts';
import type { RpcMessage } from './peer.ts';

const maxMessageBytes = 64 * mebibyte;
const lastWordsLimitMs = 200;
const maxLastWordsChars = 4096;
const goodbyeLimitMs = 200;
const noiseRestMs = 5;

export interface StdioParts {
  launcher: Launcher;
}

export async function openStdioLink(
  request: LaunchRequest,
  { launcher }: StdioParts,
  events: LinkEvents,
): Promise<Link> {
  const launched = await launcher.launch(request);
  const { child, exited } = launched;
  const { stdin, stdout, stderr } = child;
  if (!stdin || !stdout || !stderr) throw new Failure('failed', 'The system gave it no pipes.');

  function onLine(line: string): void {
    const message = parseMessage(line);
    if (message) return events.onMessage(message);
    if (line.trim() !== '') events.onLog(`[stdout] ${line}\n`);
    rest(stdout);
  }
  function onOversize(): void {
    const limit = `${maxMessageBytes / mebibyte} MiB`;
    events.onLost(new Failure('too_large', `It sent a message of more than ${limit}.`));
  }
  stdout.on('data', splitLines(maxMessageBytes, { onLine, onOversize }));
  let lastWords = '';
  stderr.setEncoding('utf8').on('data', (text: string) => {
    lastWords = (lastWords + text).slice(-maxLastWordsChars);
    events.onLog(text);
    rest(stderr);
  });

  const drained = once(child, 'close').catch(() => undefined);
  void exited.then(async ({ code, signal }) => {
    // A child of its own may hold the pipes open for ever.
    await waitAtMost(drained, lastWordsLimitMs);
    const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
    const blame = request.bounds && code !== 0 && blameSandbox(lastWords);
    events.onLost(new Failure('unavailable', `It ${how}.${blame ? ` ${blame}` : ''}`));
  });

  return {
    send: (message) => void stdin.write(`${JSON.stringify(message)}\n`),
    async close() {
      stdin.end();
      await waitAtMost(exited, goodbyeLimitMs);
      await launched.end();
      for (const stream of [stdin, stdout, stderr]) stream.destroy();
    },
  };
}

function parseMessage(line: string): RpcMessage | undefined {
  // Looking first spares a thrown error for each line of a flood.
  if (!line.includes('"jsonrpc"')) return undefined;
  try {
    const message = JSON.parse(line.trim()) as RpcMessage;
    return message.jsonrpc === '2.0' ? message : undefined;
  } catch {
    return undefined;
  }
}

/** A server that floods its log is slowed down, so that the host is not. */
function rest(stream: Readable | null): void {
  if (!stream || stream.isPaused()) return;
  stream.pause();
  setTimeout(() => stream.resume(), noiseRestMs).unref();
}
