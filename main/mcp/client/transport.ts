import type { Failure } from '../../platform/errors.ts';
import type { Message } from '../json-rpc.ts';

/** A way to one server, over stdio or HTTP. */
export interface ServerTransport {
  send(message: Message): Promise<void> | void;
  setProtocolVersion?(protocolVersion: string): void;
  /** Resolves when nothing of it is left. */
  close(): Promise<void>;
}

export type OpenTransport = (events: TransportEvents) => Promise<ServerTransport>;

export interface TransportEvents {
  onMessage(message: Message): void;
  onLog(text: string): void;
  onLost(cause: Failure): void;
}
