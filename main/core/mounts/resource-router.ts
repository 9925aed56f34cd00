import type { ListKind } from '../../mcp/client/listings.ts';
import { rpcCodes, textField, type Params, type Reply } from '../../mcp/json-rpc.ts';
import { gather } from './catalog.ts';
import type { MountedServer } from './mounted-server.ts';
import type { Mounts } from './mounts.ts';

/** Finds the server behind a resource. */
export class ResourceRouter {
  readonly #mounts: Mounts;
  /** By URI or template. */
  readonly #owners = new Map<unknown, MountedServer>();

  constructor(mounts: Mounts) {
    this.#mounts = mounts;
  }

  /** URIs also stand in results, so they are never renamed. The first server to list one has it. */
  async list(kind: ListKind, signal: AbortSignal): Promise<Reply> {
    const routes = await gather(this.#mounts.servers, kind, signal);
    const byUri = Map.groupBy(routes, ({ listing }) => listing.uri ?? listing.uriTemplate);
    const listings = [...byUri].flatMap(([uri, [first]]) => {
      if (first) this.#owners.set(uri, first.mounted);
      return first?.listing ?? [];
    });
    return { result: { [kind]: listings } };
  }

  /** The server that lists a URI, else those with a template for it, else all that have resources. */
  async owners(uri: string, signal: AbortSignal): Promise<MountedServer[]> {
    const { servers } = this.#mounts;
    const listed = (): MountedServer[] =>
      servers.filter((server) => server === this.#owners.get(uri));
    const offering = servers.filter(({ lists }) => lists.offers('resources'));
    if (listed().length > 0) return listed();
    if (offering.length < 2) return offering;
    const kinds = ['resources', 'resourceTemplates'] as const;
    await Promise.all(kinds.map((kind) => this.list(kind, signal)));
    const fitting = offering.filter((server) =>
      [...this.#owners].some(([key, owner]) => owner === server && fits(uri, String(key))),
    );
    return [listed(), fitting].find((owners) => owners.length > 0) ?? offering;
  }

  async request(method: string, params: Params, signal: AbortSignal): Promise<Reply> {
    const uri = textField(params, 'uri');
    let refusal: Reply | undefined;
    for (const server of await this.owners(uri, signal)) {
      const reply = await server.request(method, params, signal);
      if (reply.error) {
        refusal ??= reply;
        continue;
      }
      if (method === 'resources/subscribe') server.traffic.subscriptions.add(uri);
      if (method === 'resources/unsubscribe') server.traffic.subscriptions.delete(uri);
      return reply;
    }
    return (
      refusal ?? {
        error: { code: rpcCodes.resourceNotFound, message: 'No mounted server has that resource.' },
      }
    );
  }
}

function fits(uri: string, template: string): boolean {
  const fixed = template.indexOf('{');
  return fixed !== -1 && uri.startsWith(template.slice(0, fixed));
}
