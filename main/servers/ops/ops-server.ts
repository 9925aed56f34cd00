import type { Tool } from '../tool.ts';
import { batchTool } from './batch-tool.ts';
import { resultTool } from './result-tool.ts';
import type { OpsServices } from './run-steps.ts';
import { singleTools } from './single-tools.ts';

/** Returns a function that gives a connection's tools, by its bridge's environment. */
export function opsServer(
  services: OpsServices,
): (environment: Record<string, string | undefined>) => Tool[] {
  const usual = [batchTool(services), resultTool(services)];
  return (environment) =>
    environment['DSH_OPS_ENABLE_LEGACY_TOOLS'] === '1'
      ? [...usual, ...singleTools(services)]
      : usual;
}
