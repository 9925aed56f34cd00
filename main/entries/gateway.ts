// The entry of a project's gateway, and of the process that holds its network namespace.
import { Gateway } from '../core/exec/gateway/gateway.ts';
import { holderFlag, runHolder } from '../core/exec/gateway/namespace.ts';
import type { GatewayStart } from '../core/exec/network/protocol.ts';

const argument = process.argv.at(-1) ?? '';
const answer = (start: GatewayStart, then = (): void => undefined): unknown =>
  process.send?.(start, then);

if (argument === holderFlag) runHolder();
else {
  // A fault in one connection must not take the network from a project's jobs.
  process.on('uncaughtException', () => undefined);
  new Gateway().start(import.meta.filename, argument).then(
    (address) => answer({ address }),
    (error: Error) => answer({ problem: error.message }, () => process.exit(1)),
  );
}
