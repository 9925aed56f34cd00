import { isDeepStrictEqual } from 'node:util';
import type { Listing, ListKind } from '../../mcp/client/listings.ts';
import type { MountedServer } from './mounted-server.ts';
import { nameTools, type Offer } from './names.ts';
import { listTimeoutMs } from './server-lists.ts';

export interface Route extends Offer {
  mounted: MountedServer;
  listing: Listing;
}

/** The mounted tools of one connection. */
export class Catalog {
  /** By the name that the client sees. */
  tools = new Map<string, Route>();
  #lists: Record<string, unknown> = {};

  /** Returns which of the client's lists have changed. */
  update(
    servers: MountedServer[],
    isConfigured: boolean,
    switchedOff: (server: MountedServer) => string[],
  ): string[] {
    // Named first, so that switching a tool off renames no other.
    const named = nameTools(servers.flatMap((server) => routesTo(server, server.lists.tools)));
    const off = new Map(servers.map((server) => [server, switchedOff(server)]));
    this.tools = new Map(
      named.entries().filter(([, { mounted, name }]) => !off.get(mounted)?.includes(name)),
    );
    const offering = (capability: string): string[] =>
      servers.flatMap(({ lists, launch }) => (lists.offers(capability) ? launch.key : []));
    const before = this.#lists;
    this.#lists = {
      tools: [isConfigured, listingsOf(this.tools)],
      resources: offering('resources'),
      prompts: offering('prompts'),
    };
    return Object.keys(before).filter(
      (kind) => !isDeepStrictEqual(before[kind], this.#lists[kind]),
    );
  }
}

/** The MCP Apps extension lets a tool be meant for the model, for the server's own app, or both. */
export function isVisibleTo(audience: 'model' | 'app', { _meta: meta }: Listing): boolean {
  const visibility = (meta as { ui?: { visibility?: unknown } } | undefined)?.ui?.visibility;
  return !Array.isArray(visibility) || visibility.includes(audience);
}

export function listingsOf(routes: Map<string, Route>): Listing[] {
  return Array.from(routes, ([name, { listing }]) => ({ ...listing, name }));
}

/** Asks the servers each time: they often change their prompts and resources without a word. */
export async function gather(
  servers: MountedServer[],
  kind: ListKind,
  signal: AbortSignal,
): Promise<Route[]> {
  const lists = servers.map(async (server) => {
    const limited = AbortSignal.any([signal, AbortSignal.timeout(listTimeoutMs)]);
    return routesTo(server, await server.lists.read(kind, limited));
  });
  return (await Promise.all(lists)).flat();
}

function routesTo(mounted: MountedServer, listings: Listing[]): Route[] {
  return listings.map((listing) => ({
    server: mounted.name,
    name: listing.name,
    mounted,
    listing,
  }));
}
