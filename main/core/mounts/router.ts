import { randomUUID } from 'node:crypto';
import { rpcCodes, textField, type Params, type Reply } from '../../mcp/json-rpc.ts';
import { gather, listingsOf, type Route } from './catalog.ts';
import type { MountedServer } from './mounted-server.ts';
import type { Mounts } from './mounts.ts';
import { namePrompts } from './names.ts';
import { ResourceRouter } from './resource-router.ts';
import { withTaskAliases } from './server-traffic.ts';

/** Takes each of a client's requests to the server that it is meant for, and the reply back. */
export class Router {
  readonly #mounts: Mounts;
  readonly #resources: ResourceRouter;
  readonly #tasks = new Map<unknown, { server: MountedServer; taskId: unknown }>();

  constructor(mounts: Mounts) {
    this.#mounts = mounts;
    this.#resources = new ResourceRouter(mounts);
  }

  async callTool({ mounted, name }: Route, params: Params, signal: AbortSignal): Promise<Reply> {
    const reply = await mounted.request('tools/call', { ...params, name }, signal);
    const { task } = (reply.result ?? {}) as { task?: Params };
    if (!task) return reply;
    const { taskId } = task;
    const isTaken = (this.#tasks.get(taskId)?.server ?? mounted) !== mounted;
    if (isTaken) mounted.traffic.taskAliases.set(taskId, randomUUID());
    this.#tasks.set(mounted.traffic.taskAliases.get(taskId) ?? taskId, { server: mounted, taskId });
    return aliased(reply, mounted);
  }

  async request(method: string, params: Params, signal: AbortSignal): Promise<Reply> {
    const ask = (server: MountedServer | undefined, changed?: Params): Promise<Reply> | Reply =>
      server?.request(method, { ...params, ...changed }, signal) ?? unknown(method);
    switch (method) {
      case 'prompts/list':
        return { result: { prompts: listingsOf(await this.#prompts(signal)) } };
      case 'prompts/get': {
        const route = (await this.#prompts(signal)).get(textField(params, 'name'));
        return ask(route?.mounted, { name: route?.name });
      }
      case 'resources/list':
        return this.#resources.list('resources', signal);
      case 'resources/templates/list':
        return this.#resources.list('resourceTemplates', signal);
      case 'resources/read':
      case 'resources/subscribe':
      case 'resources/unsubscribe':
        return this.#resources.request(method, params, signal);
      case 'completion/complete': {
        const ref = (params['ref'] ?? {}) as Params;
        if (typeof ref['uri'] === 'string')
          return ask((await this.#resources.owners(ref['uri'], signal))[0]);
        const route = (await this.#prompts(signal)).get(textField(ref, 'name'));
        return ask(route?.mounted, { ref: { ...ref, name: route?.name } });
      }
      case 'logging/setLevel':
        this.#mounts.client.logLevel = params['level'];
        for (const { traffic, session } of this.#mounts.servers) traffic.passLogLevel(session);
        return { result: {} };
      case 'tasks/get':
      case 'tasks/result':
      case 'tasks/cancel': {
        const { server, taskId } = this.#tasks.get(params['taskId']) ?? {};
        return aliased(await ask(server, { taskId }), server);
      }
      default:
        return { error: { code: rpcCodes.methodNotFound, message: 'Method not found' } };
    }
  }

  notify(method: string, params: Params | undefined): void {
    for (const { session, traffic } of this.#mounts.servers) {
      const isMeant =
        method === 'notifications/roots/list_changed' ||
        (method === 'notifications/progress' &&
          traffic.progressTokens.has(params?.['progressToken']));
      if (isMeant) session?.notify(method, params);
    }
  }

  async #prompts(signal: AbortSignal): Promise<Map<string, Route>> {
    return namePrompts(await gather(this.#mounts.servers, 'prompts', signal));
  }
}

function aliased(reply: Reply, server: MountedServer | undefined): Reply {
  return server && reply.result
    ? { result: withTaskAliases(reply.result as Params, server.traffic.taskAliases) }
    : reply;
}

function unknown(method: string): Reply {
  return {
    error: { code: rpcCodes.invalidParams, message: `No mounted server has what ${method} names.` },
  };
}
