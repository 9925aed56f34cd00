import type { Params, Reply } from './json-rpc.ts';

/** The client, as its mounted servers get to see it. */
export interface ClientChannel {
  /** The parameters of its `initialize`. */
  initializeParams: Params;
  /** What it last asked for with `logging/setLevel`. */
  logLevel?: unknown;
  request(method: string, params: Params | undefined, signal: AbortSignal): Promise<Reply>;
  notify(method: string, params?: Params): void;
}
