import { listingsOf } from '../../core/mounts/catalog.ts';
import type { Mounts } from '../../core/mounts/mounts.ts';
import { Router } from '../../core/mounts/router.ts';
import type { Params, Reply } from '../../mcp/json-rpc.ts';
import { Failure } from '../../platform/errors.ts';
import type { Tool } from '../tool.ts';
import { mcpCall, mcpTools, unwrapCall } from './project-tools.ts';

/** One connection's mounted servers, as its client sees them. */
export class ProjectServer {
  readonly mounts: Mounts;
  readonly router: Router;
  #mcpTools: Tool | undefined;

  constructor(mounts: Mounts) {
    this.mounts = mounts;
    this.router = new Router(mounts);
  }

  async listTools(): Promise<object[]> {
    await this.mounts.ready();
    if (!this.mounts.isConfigured) return [];
    return [this.#search.listing, mcpCall, ...listingsOf(this.mounts.catalog.tools)];
  }

  /** Undefined if there is no such tool. */
  async callTool(given: Params, signal: AbortSignal): Promise<Reply | undefined> {
    const { caller, catalog } = this.mounts;
    if (given['name'] === 'mcp_tools') {
      return { result: await this.#search.call(given['arguments'] ?? {}, { caller, signal }) };
    }
    const params = given['name'] === mcpCall.name ? unwrapCall(given) : given;
    const name = String(params['name']);
    // After a restart of the host, a client calls what it listed before.
    if (!catalog.tools.has(name)) await this.mounts.ready(name);
    const route = catalog.tools.get(name);
    if (route) return this.router.callTool(route, params, signal);
    if (!this.mounts.isConfigured) return undefined;
    throw new Failure(
      'unknown_tool',
      `There is no tool "${name}". mcp_tools shows each server's state and tools.`,
    );
  }

  get #search(): Tool {
    return (this.#mcpTools ??= mcpTools(this.mounts));
  }
}
