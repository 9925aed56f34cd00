import { isDeepStrictEqual } from 'node:util';
import type { Listing, ListKind } from '../../mcp/client/listings.ts';
import type { MountedServer } from './mounted-server.ts';
import { nameTools, type Offer } from './names.ts';

const listTimeoutMs = 5000;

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
  update(servers: MountedServer[], isConfigured: boolean): string[] {
    this.tools = nameTools(servers.flatMap((server) => routesTo(server, server.tools.listings)));
    const offering = (capability: string): string[] =>
      servers.flatMap(({ session, launch }) => (session?.offers(capability) ? launch.key : []));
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
    return routesTo(server, await server.list(kind, limited));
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
