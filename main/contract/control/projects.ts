import { z } from 'zod';
import type { Grantee, Level } from '../access.ts';
import { method, text } from './method.ts';

/** `changed`: another version of the entry was trusted. User-level entries are always `trusted`. */
export type TrustState = 'trusted' | 'new' | 'changed' | 'refused';

export interface ManifestProblem {
  /** A whole sentence, with the position if there is one. */
  message: string;
  line: number | null;
  column: number | null;
}

export interface EntrySummary {
  name: string;
  enabled: boolean;
  trust: TrustState;
  /** Names this version of the entry. An answer carries it, so it counts only for what was shown. */
  hash: string;
  /** Null for a broken entry. */
  transport: 'stdio' | 'http' | null;
  /** The exact command line or URL, with its variables not yet expanded. */
  target: string;
  /** All that the hash covers, `env`, `headers` and `cwd` included, as indented JSON. */
  definition: string;
  /** The environment variables that it reads by name. */
  variables: string[];
  /** A unified diff from the trusted definition, when that is another. */
  diff: string | null;
  /** Why the entry is broken. */
  problem: string | null;
}

/** `blocked`: the folder's level allows no commands, or Deckhand is paused. */
export type ServerState =
  'off' | 'invalid' | 'untrusted' | 'blocked' | 'starting' | 'running' | 'restarting' | 'failed';

export interface ServerSummary {
  name: string;
  origin: 'project' | 'user';
  state: ServerState;
  /** Why it is not running. */
  problem: string | null;
  /** For a `blocked` server: the grant that would let it run. */
  missingGrant: { folder: string; grantee: Grantee; level: Level } | null;
  /** As the client sees them. */
  tools: string[];
  /** Its end, with any lines of stdout that were not protocol. */
  stderr: string;
}

export interface ConnectionServers {
  id: string;
  client: string;
  servers: ServerSummary[];
}

export interface ProjectSummary {
  /** Null for the user-level manifest, whose `connections` are those without a project. */
  project: string | null;
  /** The manifest's path. */
  manifest: string;
  exists: boolean;
  /** While there is one, `entries` are the last good ones. */
  error: ManifestProblem | null;
  entries: EntrySummary[];
  connections: ConnectionServers[];
}

const shownEntry = { project: text, name: z.string(), hash: text };

export const projectMethods = {
  /** Connected, approved or trusted projects that have servers, and last the user-level manifest. */
  listProjects: method({})<ProjectSummary[]>(),
  /** The project around any folder, known or not. */
  describeProject: method({ folder: text })<ProjectSummary & { project: string }>(),
  trustEntry: method(shownEntry)(),
  refuseEntry: method(shownEntry)(),
  /** Forgets both trust and refusal, so the entry asks again. */
  untrustEntry: method({ project: text, name: z.string() })(),
  /** Switching on resolves once the server has mounted. If it cannot, the manifest is restored. */
  switchEntry: method({ project: text.nullable(), name: z.string(), enabled: z.boolean() })(),
  restartServer: method({ connection: text, name: z.string() })(),
};
