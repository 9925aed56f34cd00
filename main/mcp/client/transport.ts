import type { Failure } from '../../platform/errors.ts';
import { mebibyte } from '../../platform/units.ts';
import type { Message } from '../json-rpc.ts';

export const maxMessageBytes = 64 * mebibyte;

/** A way to one server. */
export interface ServerTransport {
  /** `http` becomes `sse` if `fallBack` succeeds. */
  kind: 'stdio' | 'http' | 'sse';
  send(message: Message, options?: SendOptions): Promise<void> | void;
  setProtocolVersion?(protocolVersion: string): void;
  /** Tries the older HTTP+SSE transport at the same address. */
  fallBack?(): Promise<void>;
  /** Resolves when nothing of it is left. */
  close(): Promise<void>;
}

export interface SendOptions {
  headers?: Readonly<Record<string, string>> | undefined;
  requestSignal?: AbortSignal | undefined;
  onRequestStreamEnd?: (() => void) | undefined;
}

export type OpenTransport = (events: TransportEvents) => Promise<ServerTransport>;

export interface TransportEvents {
  /** Aborts when the session ends. */
  signal: AbortSignal;
  onMessage(message: Message): void;
  onLog(text: string): void;
  onLost(cause: Failure): void;
}
