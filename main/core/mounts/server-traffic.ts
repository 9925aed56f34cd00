import type { ClientChannel } from '../../mcp/client-channel.ts';
import type { Session } from '../../mcp/client/session.ts';
import type { Params, Reply } from '../../mcp/json-rpc.ts';
import type { PeerHandlers } from '../../mcp/peer.ts';
import { isRecord } from '../../platform/json.ts';

/** What a server says unasked, and what the client asked of it for as long as it is mounted. */
export class ServerTraffic {
  /** Of the server's own requests that the client is working on. */
  readonly progressTokens = new Set<unknown>();
  readonly subscriptions = new Set<string>();
  /** For a task whose id another server has used too: the id that the client knows it by. */
  readonly taskAliases = new Map<unknown, string>();
  readonly handlers: Omit<PeerHandlers, 'send'>;
  readonly #client: ClientChannel;

  constructor(client: ClientChannel, onToolsChanged: () => void) {
    this.#client = client;
    this.handlers = {
      onRequest: (method, params, signal) => this.#ask(method, params, signal),
      onNotification: (method, params) => {
        if (method === 'notifications/tools/list_changed') onToolsChanged();
        else client.notify(method, params && withTaskAliases(params, this.taskAliases));
      },
    };
  }

  /** Tells a new session what the client believes that it knows. */
  resume(session: Session): void {
    this.passLogLevel(session);
    for (const uri of this.subscriptions) tell(session, 'resources/subscribe', { uri });
  }

  passLogLevel(session: Session | undefined): void {
    const level = this.#client.logLevel;
    if (level && session?.info.capabilities?.['logging'])
      tell(session, 'logging/setLevel', { level });
  }

  async #ask(method: string, params: Params | undefined, signal: AbortSignal): Promise<Reply> {
    if (method === 'ping') return { result: {} };
    const token = (params?.['_meta'] as Params | undefined)?.['progressToken'];
    this.progressTokens.add(token);
    try {
      return await this.#client.request(
        method,
        params && withTaskAliases(params, this.taskAliases),
        signal,
      );
    } finally {
      this.progressTokens.delete(token);
    }
  }
}

/** Nobody waits for the answer, and a session that has broken reports that itself. */
function tell(session: Session, method: string, params: Params): void {
  session.request(method, params, AbortSignal.any([session.signal])).catch(() => undefined);
}

const relatedTask = 'io.modelcontextprotocol/related-task';

/** Renames a task wherever a message names one. */
export function withTaskAliases(fields: Params, aliases: Map<unknown, string>): Params {
  if (aliases.size === 0) return fields;
  const { taskId, task, _meta: meta } = fields;
  return {
    ...fields,
    ...(aliases.has(taskId) && { taskId: aliases.get(taskId) }),
    ...(isRecord(task) && { task: withTaskAliases(task, aliases) }),
    ...(isRecord(meta) &&
      isRecord(meta[relatedTask]) && {
        _meta: { ...meta, [relatedTask]: withTaskAliases(meta[relatedTask], aliases) },
      }),
  };
}
