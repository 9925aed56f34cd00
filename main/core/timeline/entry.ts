import { randomUUID } from 'node:crypto';
import type { EntryKind, HistoryStatus } from '../../contract/control/history.ts';
import type { RequiredLevels } from '../access/path-guard.ts';

/** An entry's metadata, stored as JSON. */
export interface EntryFacts {
  tool: string;
  client: string;
  /** A batch's root, or a command's working folder. */
  root: string;
  demands: RequiredLevels;
  elapsedMs?: number | null;
  failure?: { error: string; code: string } | undefined;
  /** Tells the project's folder from another that took its name later. */
  projectIdentity?: string | undefined;
  /** For an undo or a rewind: the entries that it left undone (true), or brought back (false). */
  undone?: Record<string, boolean>;
  /** For an undo or a rewind: what it took back. */
  subject?: string;

  command?: string;
  jobId?: string | null;
  exitCode?: number | null;
  /** The end of what a command printed, or a call's arguments. */
  output?: string;

  /** Paths that changed and cannot be brought back. A folder's ends in a slash. */
  notSaved?: string[];
  /** Why changes were not recorded at all. */
  notRecorded?: string | undefined;
  headMoved?: { from: string; to: string };
  /** Another session's command ran meanwhile, so some changes may be that one's. */
  isUncertain?: boolean;
  /** Whether a sandboxed command got through to each host that it tried. */
  hosts?: Record<string, boolean>;
  held?: string[];
  /** The user let it out of the sandbox. */
  isUnsandboxed?: boolean;
  /** The jobs that ran during an outside change. */
  jobs?: string[];
}

/** One thing that happened in a project. */
export interface Entry<Facts extends EntryFacts = EntryFacts> {
  ref: string;
  kind: EntryKind;
  project: string;
  /** The connection's id. Null for what the user or another program did. */
  session: string | null;
  status: Exclude<HistoryStatus, 'undone'>;
  /** False for reads, and for changes to ignored files alone, which lists leave out. */
  isChanging: boolean;
  key?: string | undefined;
  facts: Facts;
}

export interface StoredEntry<Facts extends EntryFacts = EntryFacts> extends Entry<Facts> {
  id: number;
  createdAt: number;
  /** The id of the last change that came before it. */
  position: number;
  hasRows: boolean;
  /** False if it changed nothing, and once its old and new content has expired. */
  hasContent: boolean;
  undoneBy: string | null;
  replays: number;
}

export function newRef(): string {
  // Both ends of a UUID are fully random, and `randomUUID` is faster than `randomBytes`.
  return randomUUID().replace(/-.*-/, '').slice(0, 16);
}
