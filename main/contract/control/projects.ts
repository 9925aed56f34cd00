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

export interface ManifestEntrySummary {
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
  secrets: string[];
  /** A unified diff from the trusted definition, when that is another. */
  diff: string | null;
  /** Why the entry is broken. */
  problem: string | null;
}

/** `blocked`: the folder's level allows no commands, or Deckhand is paused. `idle`: it starts at its first use. */
export type ServerState =
  | 'off'
  | 'invalid'
  | 'untrusted'
  | 'blocked'
  | 'starting'
  | 'running'
  | 'restarting'
  | 'failed'
  | 'idle'
  | 'needs_sign_in'
  | 'needs_secret';

/** Those that the user must do something about, the worst first. */
export const troubledStates: ServerState[] = [
  'invalid',
  'failed',
  'needs_sign_in',
  'needs_secret',
  'restarting',
  'blocked',
];

export const stateLabels: Record<ServerState, string> = {
  off: 'Off',
  invalid: 'Broken',
  untrusted: 'Not trusted yet',
  blocked: 'Blocked',
  idle: 'Starts when used',
  starting: 'Starting',
  running: 'Running',
  restarting: 'Down, trying again',
  failed: 'Failed',
  needs_sign_in: 'Needs sign-in',
  needs_secret: 'Needs a secret',
};

export interface ServerSummary {
  name: string;
  origin: 'project' | 'user';
  state: ServerState;
  /** When it came into that state. */
  since: number | null;
  /** Why it is not running. */
  problem: string | null;
  /** For a `blocked` server: the grant that would let it run. */
  missingGrant: { folder: string; grantee: Grantee; level: Level } | null;
  missingSecrets: string[];
  /** As the client sees them. */
  tools: string[];
  /** As the server names them, with those that are off. */
  ownTools: string[];
  /** Its end, with any lines of stdout that were not protocol. */
  stderr: string;
}

/** A server as a whole, whichever clients have it. */
export interface ServerStatus extends Omit<
  ServerSummary,
  'name' | 'origin' | 'tools' | 'ownTools'
> {
  tools: { name: string; isOn: boolean }[];
  isOffForMe: boolean;
  isSignedIn: boolean;
}

export type ListedEntry = ManifestEntrySummary & { status: ServerStatus };

export interface ImportableServer {
  /** The file that it is in. */
  source: string;
  project: string | null;
  entry: ManifestEntrySummary;
}

export interface SecretSummary {
  name: string;
  /** Null if it is for all. */
  project: string | null;
  store: 'keychain' | 'file';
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
  entries: ListedEntry[];
  connections: ConnectionServers[];
}

const shownEntry = { project: text, name: z.string(), hash: text };
const server = { project: text.nullable(), name: z.string().min(1) };
const secret = {
  project: text.nullable(),
  name: z.string().regex(/^[\w.-]{1,200}$/, 'must be of A-Z a-z 0-9 _ . -'),
};

export const projectMethods = {
  /** Connected, approved or trusted projects that have servers, and last the user-level manifest. */
  listProjects: method({})<ProjectSummary[]>(),
  /** The project around any folder, known or not. */
  describeProject: method({ folder: text })<ProjectSummary & { project: string }>(),
  trustServer: method(shownEntry)(),
  refuseServer: method(shownEntry)(),
  /** Forgets both trust and refusal, so the entry asks again. */
  untrustServer: method({ project: text, name: z.string() })(),
  /** Switching on resolves once the server has mounted. If it cannot, the manifest is restored. */
  switchServer: method({ ...server, enabled: z.boolean() })(),
  /** For this person only: one tool, or without one the whole server. */
  switchForMe: method({ ...server, tool: text.optional(), enabled: z.boolean() })(),
  /** Restarts it for its clients, or with none gives it a trial run. */
  testServer: method(server)<{ problem: string | null }>(),
  /** Takes JSON as a server's README gives it. Returns the servers and the secrets that it made. */
  addServers: method({
    project: text.nullable(),
    snippet: z.string().max(1_000_000),
    name: z.string().optional(),
  })<{ names: string[]; secrets: string[] }>(),
  removeServer: method(server)(),
  listImportable: method({ project: text.nullable() })<{
    servers: ImportableServer[];
    problems: string[];
  }>(),
  /** `from` is the project that was listed. The hash is that of what was shown. */
  importServer: method({ ...server, from: text.nullable(), hash: text })(),
  /** Gives the address at which to sign in. */
  beginSignIn: method({
    ...server,
    opensBrowser: z.boolean(),
    environment: z.record(z.string(), z.string()).optional(),
  })<string>(),
  /** Waits for the browser's return, or takes the address at which it ended. */
  finishSignIn: method({ ...server, address: z.string().optional() })(),
  signOut: method(server)(),
  listSecrets: method({})<SecretSummary[]>(),
  setSecret: method({
    ...secret,
    value: z
      .string()
      .min(1, 'is empty')
      .max(65_536)
      .regex(/^[^\0]*$/, 'cannot hold a NUL character'),
  })(),
  removeSecret: method(secret)(),
};
