import type { BridgePreamble } from '../ipc/preamble.ts';
import { findStateFolder } from '../ipc/state-folder.ts';
import { maxRequestBytes, parseMessages } from '../mcp/parse-messages.ts';
import { splitLines } from '../platform/lines.ts';
import { buildPreamble } from './build-preamble.ts';
import { findHost } from './find-host.ts';
import { Relay } from './relay.ts';

const lastRepliesTimeoutMs = 1000;

/** `deckhand mcp`: joins this process's stdin and stdout to the host. */
export function runBridge(args: string[]): void {
  const preamble = preambleOrExit(args);
  const stateFolder = findStateFolder();
  const { stdin, stdout } = process;
  const relay = new Relay(stdin, stdout, (isFirst) => findHost(stateFolder, preamble, isFirst));
  const handlers = parseMessages(
    (message, line) => relay.fromClient(message, line),
    (message) => relay.reply(message),
  );

  const exit = (): never => process.exit(0);
  stdin.on('data', splitLines(maxRequestBytes, handlers));
  stdin.on('error', exit);
  stdout.on('error', exit);
  stdin.on('end', () => {
    // A script that pipes its requests in still gets the quick answers.
    relay.whenIdle(() => stdout.write('', exit));
    setTimeout(exit, lastRepliesTimeoutMs);
  });
}

function preambleOrExit(args: string[]): BridgePreamble {
  try {
    return buildPreamble(args);
  } catch (error) {
    console.error(`deckhand mcp: ${(error as Error).message}`);
    return process.exit(2);
  }
}
