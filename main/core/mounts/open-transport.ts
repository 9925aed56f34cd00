import { openStdioTransport } from '../../mcp/client/stdio-transport.ts';
import type { ServerTransport, TransportEvents } from '../../mcp/client/transport.ts';
import { waitAtMost } from '../../platform/async.ts';
import { Failure, toFailure } from '../../platform/errors.ts';
import type { Launcher } from '../exec/launcher.ts';
import type { SignIns } from './credentials/sign-ins.ts';
import type { ServerLaunch } from './plan-server.ts';

const connectTimeoutMs = 10_000;

export interface TransportDependencies {
  launcher: Launcher;
  signIns: SignIns;
}

export async function openTransport(
  launch: ServerLaunch,
  { launcher, signIns }: TransportDependencies,
  events: TransportEvents,
): Promise<ServerTransport> {
  const destination = await launch.destination();
  if ('url' in destination) {
    const { HttpTransport } = await import('../../mcp/client/http-transport.ts');
    const transport = new HttpTransport(
      destination,
      signIns.tokensFor(launch, destination),
      events,
    );
    // The older transport waits for the server here, before its session could close it.
    const started = await waitAtMost(
      transport.start(destination.isSse ? 'sse' : 'http'),
      connectTimeoutMs,
    ).catch(toFailure);
    if (started === transport) return transport;
    await transport.close();
    throw started instanceof Failure ? started : new Failure('unavailable', 'It did not answer.');
  }
  const launched = await launcher.launch(destination);
  const { confinement } = launched;
  const explainError =
    confinement &&
    ((output: string) => launcher.sandbox.report(confinement, { output, hasFailed: true }).sandbox);
  return openStdioTransport({ ...launched, explainError }, events);
}
