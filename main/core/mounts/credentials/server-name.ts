import { withRepository } from '../../access/project.ts';

export interface ServerName {
  /** Null for a user-level server. */
  project: string | null;
  name: string;
}

export function serverKey({ project, name }: ServerName): string {
  return JSON.stringify([scopeOfProject(project), name]);
}

/** Worktrees share what their repository has. */
export function scopeOfProject(project: string | null): string {
  return (project && withRepository(project).at(-1)) ?? '';
}
