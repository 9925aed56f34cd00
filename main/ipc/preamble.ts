export const serverNames = ['ops', 'shell', 'project'] as const;
export type ServerName = (typeof serverNames)[number];

export interface BridgePreamble {
  kind: 'bridge';
  version: string;
  /** Stays the same across host restarts. */
  id: string;
  pid: number;
  cwd: string;
  environment: Record<string, string | undefined>;
  project?: string | undefined;
  roots: string[];
  servers: ServerName[];
}

/** The first line after the tokens: it says what the rest of the stream is. */
export type Preamble = BridgePreamble | { kind: 'control' };
