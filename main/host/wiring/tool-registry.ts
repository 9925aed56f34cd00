import type { BridgePreamble, ServerName } from '../../ipc/preamble.ts';
import { opsServer } from '../../servers/ops/ops-server.ts';
import { shellServer } from '../../servers/shell/shell-server.ts';
import type { Tool } from '../../servers/tool.ts';
import type { Services } from './services.ts';

export type ToolRegistry = (preamble: BridgePreamble) => Map<string, Tool>;

/** Returns a function that gives the built-in tools that a bridge asked for, by name. */
export function createToolRegistry(services: Services): ToolRegistry {
  const servers: Partial<
    Record<ServerName, (environment: BridgePreamble['environment']) => Tool[]>
  > = {
    ops: opsServer(services),
    shell: shellServer(services),
  };
  return (preamble) => {
    const tools = preamble.servers.flatMap((name) => servers[name]?.(preamble.environment) ?? []);
    return new Map(tools.map((tool) => [tool.listing.name, tool]));
  };
}
