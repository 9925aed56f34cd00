import type { ClientChannel } from '../../mcp/client-channel.ts';
import type { Session } from '../../mcp/client/session.ts';
import type { Params, Reply } from '../../mcp/json-rpc.ts';
import type { PeerHandlers } from '../../mcp/peer.ts';

/** What a server says unasked, and what the client asked of it for as long as it is mounted. */
export class ServerTraffic {
  /** Of the server's own requests that the client is working on. */
  readonly progressTokens = new Set<unknown>();
  readonly subscriptions = new Set<string>();
  readonly handlers: Omit<PeerHandlers, 'send'>;
  readonly #client: ClientChannel;

  constructor(client: ClientChannel, onToolsChanged: () => void) {
    this.#client = client;
    this.handlers = {
      onRequest: (method, params, signal) => this.#ask(method, params, signal),
      onNotification(method, params) {
        if (method === 'notifications/tools/list_changed') onToolsChanged();
        else client.notify(method, params);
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
    if (level && session?.offers('logging')) tell(session, 'logging/setLevel', { level });
  }

  async #ask(method: string, params: Params | undefined, signal: AbortSignal): Promise<Reply> {
    if (method === 'ping') return { result: {} };
    const token = (params?.['_meta'] as Params | undefined)?.['progressToken'];
    this.progressTokens.add(token);
    try {
      return await this.#client.request(method, params, signal);
    } finally {
      this.progressTokens.delete(token);
    }
  }
}

/** Nobody waits for the answer, and a session that has broken reports that itself. */
function tell({ peer, signal }: Session, method: string, params: Params): void {
  peer.request(method, params, AbortSignal.any([signal])).catch(() => undefined);
}
