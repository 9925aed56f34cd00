import { openStdioTransport } from '../../mcp/client/stdio-transport.ts';
import type { ServerTransport, TransportEvents } from '../../mcp/client/transport.ts';
import type { Launcher, LaunchRequest } from '../exec/launcher.ts';

export type Destination =
  { program: LaunchRequest } | { url: URL; headers: Record<string, string> };

export async function openTransport(
  destination: Destination,
  launcher: Launcher,
  events: TransportEvents,
): Promise<ServerTransport> {
  if ('url' in destination) {
    const { openHttpTransport } = await import('../../mcp/client/http-transport.ts');
    return openHttpTransport(destination.url, destination.headers, events);
  }
  const launched = await launcher.launch(destination.program);
  const { confinement } = launched;
  const explainError =
    confinement &&
    ((output: string) => launcher.sandbox.report(confinement, { output, hasFailed: true }).sandbox);
  return openStdioTransport({ ...launched, explainError }, events);
}
