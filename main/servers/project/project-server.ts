import type { CallLog } from '../../core/mounts/call-log.ts';
import { isVisibleTo, listingsOf, type Route } from '../../core/mounts/catalog.ts';
import type { Mounts } from '../../core/mounts/mounts.ts';
import { prefixOf } from '../../core/mounts/names.ts';
import { Router } from '../../core/mounts/router.ts';
import type { Params, Reply } from '../../mcp/json-rpc.ts';
import { Failure, toFailure } from '../../platform/errors.ts';
import { isRecord } from '../../platform/json.ts';
import type { Tool } from '../tool.ts';
import { mcpCall, mcpTools, unwrapCall } from './project-tools.ts';

/** One connection's mounted servers, as its client sees them. */
export class ProjectServer {
  readonly mounts: Mounts;
  readonly router: Router;
  readonly #calls: CallLog;
  #mcpTools: Tool | undefined;

  constructor(mounts: Mounts, calls: CallLog) {
    this.mounts = mounts;
    this.router = new Router(mounts);
    this.#calls = calls;
  }

  async listTools(): Promise<object[]> {
    await this.mounts.ready();
    if (!this.mounts.isConfigured) return [];
    // A client that runs apps keeps their tools from the model by itself.
    const mounted = listingsOf(this.mounts.catalog.tools).filter(
      (tool) => this.#runsApps || isVisibleTo('model', tool),
    );
    return [this.#search.listing, mcpCall, ...mounted];
  }

  /** Undefined if there is no such tool. */
  async callTool(given: Params, signal: AbortSignal): Promise<Reply | undefined> {
    const { caller, catalog } = this.mounts;
    if (given['name'] === 'mcp_tools') {
      return { result: await this.#search.call(given['arguments'] ?? {}, { caller, signal }) };
    }
    const isWrapped = given['name'] === mcpCall.name;
    const params = isWrapped ? unwrapCall(given) : given;
    const name = String(params['name']);
    // After a restart of the host, a client calls what it listed before.
    if (!catalog.tools.has(name)) await this.mounts.ready(name);
    const mayBeApp = this.#runsApps && !isWrapped;
    const route = catalog.tools.get(name) ?? (mayBeApp ? this.#routeForApp(name) : undefined);
    if (route && (mayBeApp || isVisibleTo('model', route.listing)))
      return this.#call(route, params, signal);
    if (!this.mounts.isConfigured) return undefined;
    const waiting = this.mounts.servers.find(
      (server) => server.refusal && name.startsWith(prefixOf(server.name)),
    );
    throw (
      waiting?.unavailable() ??
      new Failure(
        'unknown_tool',
        `There is no tool "${name}". mcp_tools shows each server's state and tools.`,
      )
    );
  }

  async #call(route: Route, params: Params, signal: AbortSignal): Promise<Reply> {
    const began = performance.now();
    const outcome = await this.router.callTool(route, params, signal).catch(toFailure);
    const { server, name: tool } = route;
    this.#calls.add({
      caller: this.mounts.caller,
      server,
      tool,
      arguments: params['arguments'],
      elapsedMs: performance.now() - began,
      outcome,
    });
    if (outcome instanceof Failure) throw outcome;
    return outcome;
  }

  /** An app knows its server's tools by their own names. */
  #routeForApp(name: string): Route | undefined {
    const hasApp = ({ mounted }: Route): boolean =>
      mounted.lists.tools.some(
        ({ _meta: meta }) => isRecord(meta) && ('ui' in meta || 'ui/resourceUri' in meta),
      );
    const routes = [...this.mounts.catalog.tools.values()].filter(
      (route) => route.name === name && isVisibleTo('app', route.listing) && hasApp(route),
    );
    return routes.length === 1 ? routes[0] : undefined;
  }

  get #runsApps(): boolean {
    const { extensions } = this.mounts.client.initializeParams['capabilities'] as Params;
    return isRecord(extensions) && 'io.modelcontextprotocol/ui' in extensions;
  }

  get #search(): Tool {
    return (this.#mcpTools ??= mcpTools(this.mounts));
  }
}
