import type { Scope } from '../../contract/access.ts';

/** One connection, as fixed just after the client's handshake. Its folders are real paths. */
export interface Caller {
  id: string;
  client: string;
  /** The bridge's process. */
  pid: number;
  environment: Record<string, string | undefined>;
  workingFolder: string;
  project: string | undefined;
  /** Named at launch. They grant nothing, and the connection reaches nothing outside them. */
  namedFolders: string[];
}

export function scopeOf(caller: Pick<Caller, 'project' | 'client'>): Scope {
  return caller.project ?? caller.client;
}
