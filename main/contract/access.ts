import { z } from 'zod';

/** In rising order: each level allows all that the ones before it do. */
export const levels = ['read', 'write', 'sandboxed', 'full'] as const;
export const levelSchema = z.enum(levels);
export type Level = z.infer<typeof levelSchema>;

export const levelMeanings: Record<Level, string> = {
  read: 'Read and search files',
  write: 'Read and change files',
  sandboxed: 'Change files and run commands in a sandbox, with the network open',
  full: 'Change files and run commands with all your rights',
};

/** The lowest level that allows commands. */
export const commandLevel: Level = 'sandboxed';

export function covers(held: Level | undefined, needed: Level): boolean {
  return held !== undefined && levels.indexOf(held) >= levels.indexOf(needed);
}

/** Whom an approval is for: a project's real path, or the name of a client with no project. */
export type Scope = string;

export interface Root {
  path: string;
  level: Level;
  shared: boolean;
  scopes: Scope[];
}

export interface AccessRequest {
  id: string;
  /** Null when the client named no folder, so the person picks one. */
  folder: string | null;
  level: Level;
  scope: Scope;
  client: string;
}

export interface Refusal {
  folder: string | null;
  scope: Scope;
}
