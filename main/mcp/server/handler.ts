import type { Failure } from '../../platform/errors.ts';
import type { ClientChannel } from '../client-channel.ts';
import type { Params, Reply } from '../json-rpc.ts';

export interface ClientInfo {
  name: string;
  channel: ClientChannel;
  /** Asks the client for its first MCP root. Undefined if it offers none. */
  askForRoot: (() => Promise<string | undefined>) | undefined;
}

/** What the MCP server needs from the host to serve one connection. */
export interface ConnectionHandler {
  readonly mountsServers: boolean;
  /** Set while agents are paused. Mounted servers may not ask the client anything either. */
  readonly refusal: Failure | undefined;
  instructions(client: ClientInfo): string;
  /** Fixes the working folder and the project, the first time that it is called. */
  identify(client: ClientInfo): Promise<unknown>;
  isBuiltIn(tool: string): boolean;
  listTools(client: ClientInfo): Promise<object[]>;
  /** A mounted server's JSON-RPC error stays one. Deckhand's own failures are tool results. */
  callTool(client: ClientInfo, params: Params, controller: AbortController): Promise<Reply>;
  /** For resources, prompts and the like, which only mounted servers have. */
  forward(
    client: ClientInfo,
    method: string,
    params: Params,
    controller: AbortController,
  ): Promise<Reply | Failure>;
  notifyServers(method: string, params: Params | undefined): void;
}
