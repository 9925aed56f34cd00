import { splitLines } from '../base/lines.ts';
import { maxRequestBytes, parseMessages } from '../link/messages.ts';
import type { BridgePreamble } from '../link/preamble.ts';
import { findStateFolder } from '../link/state-folder.ts';
import { buildPreamble } from './build-preamble.ts';
import { reachHost } from './reach-host.ts';
import { Relay } from './relay.ts';

const lastRepliesLimitMs = 1000;

/** `deckhand mcp`: joins this process's stdin and stdout to the host. */
export function runBridge(args: string[]): void {
  const preamble = preambleOrExit(args);
  const stateFolder = findStateFolder();
  const { stdin, stdout } = process;
  const relay = new Relay(stdin, stdout, (isFirst) => reachHost(stateFolder, preamble, isFirst));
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
    setTimeout(exit, lastRepliesLimitMs);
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
