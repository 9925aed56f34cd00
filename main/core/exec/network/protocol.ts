import type { Endpoint, HostPattern } from './host-pattern.ts';

/** The user's own proxies, from the usual variables. */
export interface UpstreamProxies {
  http?: string | undefined;
  https?: string | undefined;
  noProxy?: string | undefined;
}

export interface GatewayInfo {
  /** A process in the project's network namespace. Undefined where there is none. */
  holderPid: number | undefined;
  proxyPort: number;
  /** Needed where the proxy listens on the computer's own loopback. */
  password: string;
}

export interface ListeningPort {
  port: number;
  address: string;
  inode: number;
}

export interface Connection extends Endpoint {
  /** Tells which command or job it is, if the program passed that on from the proxy's URL. */
  sandboxId: string | undefined;
  /** For a private address: the allowed name that resolved to it. */
  resolvedFrom?: string;
}

/** From a host to a gateway, which may be older than the host. */
export type GatewayCommand =
  | { type: 'configure'; id: number; allowed: HostPattern[]; upstream: UpstreamProxies | undefined }
  /** No sandbox is left, so it need not wait for the next host. */
  | { type: 'unused' }
  | { type: 'answer'; id: number; refusal: string | undefined };

export type GatewayEvent =
  | { type: 'ready'; info: GatewayInfo }
  | { type: 'configured'; id: number }
  | { type: 'ask'; id: number; connection: Connection }
  | { type: 'ports'; forwarded: ListeningPort[] };

/** A gateway's answer to being started, over its IPC channel. */
export type GatewayStart = { address: string } | { problem: string };
