import type { Failure } from '../../failure.ts';
import type { LaunchRequest } from '../../process/launch.ts';
import type { RpcMessage } from './peer.ts';

export type Destination =
  { program: LaunchRequest } | { url: URL; headers: Record<string, string> };

/** A way to one server, over stdio or HTTP. */
export interface Link {
  send(message: RpcMessage): Promise<void> | void;
  agreeOn?(protocolVersion: string): void;
  /** Resolves when nothing of it is left. */
  close(): Promise<void>;
}

export interface LinkEvents {
  onMessage(message: RpcMessage): void;
  onLog(text: string): void;
  onLost(cause: Failure): void;
}
