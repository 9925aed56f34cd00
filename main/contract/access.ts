import { z } from 'zod';

/** In rising order: each level allows all that the ones before it do. */
export const levels = ['read', 'write', 'sandboxed', 'full'] as const;
export const levelSchema = z.enum(levels);
export type Level = z.infer<typeof levelSchema>;

export const levelMeanings: Record<Level, string> = {
  read: 'Read and search files',
  write: 'Read and change files',
  sandboxed: 'Change files, run commands in a sandbox',
  full: 'Run commands with all your rights',
};

/** The lowest level that allows commands. */
export const commandLevel: Level = 'sandboxed';

export function covers(held: GrantLevel | undefined, needed: GrantLevel): boolean {
  return rankOf(held) >= rankOf(needed);
}

function rankOf(level: GrantLevel = 'none'): number {
  return level === 'none' ? -1 : levels.indexOf(level);
}

/** `none` keeps agents out of a folder that a grant on a folder around it would let them into. */
export type GrantLevel = Level | 'none';

/** Who is asking: a project's real path, or the name of a client with no project. */
export type Scope = string;

/** `own` is the project that the folder belongs to. */
export const granteeSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['own', 'everyone']) }),
  z.object({ kind: z.enum(['project', 'client']), name: z.string().min(1) }),
]);
export type Grantee = z.infer<typeof granteeSchema>;

export interface Grant {
  folder: string;
  kind: Grantee['kind'];
  /** The project's path, also for `own`; the client's name; or empty, for everyone. */
  name: string;
  level: GrantLevel;
}

export interface Refusal {
  /** Null if the client named no folder. */
  folder: string | null;
  scope: Scope;
  /** It covers this level and those above. */
  level: Level;
}

/** Who a grant is for, to begin a sentence with. `shorten` abbreviates a path. */
export function describeGrantee(
  { kind, name }: Pick<Grant, 'kind' | 'name'>,
  shorten = (path: string): string => path,
): string {
  if (kind === 'everyone') return 'All agents';
  return kind === 'client' ? `${name} (with no project)` : `Agents working in ${shorten(name)}`;
}

export function granteeOf({ kind, name }: Grant): Grantee {
  return kind === 'own' || kind === 'everyone' ? { kind } : { kind, name };
}
