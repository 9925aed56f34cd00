import type { Params, Reply } from './session/peer.ts';

/** The client, as its mounted servers get to see it. */
export interface ClientLine {
  /** The parameters of its `initialize`. */
  hello: Params;
  /** What it last asked for with `logging/setLevel`. */
  logLevel?: unknown;
  request(method: string, params: Params | undefined, signal: AbortSignal): Promise<Reply>;
  notify(method: string, params?: Params): void;
}
