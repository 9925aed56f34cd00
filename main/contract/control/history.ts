import { z } from 'zod';
import { method, text } from './method.ts';

export const historyStatuses = [
  'applying',
  'completed',
  'undone',
  'partial_failure',
  'preflight_failed',
  'rolled_back',
  'interrupted',
] as const;
export type HistoryStatus = (typeof historyStatuses)[number];

export interface HistoryEntry {
  /** Rises with time. It is the cursor for paging. */
  id: number;
  ref: string;
  createdAt: number;
  client: string;
  tool: string;
  root: string;
  key: string | null;
  status: HistoryStatus;
  /** False for a batch that only read, and for a dry run. */
  isChanging: boolean;
  /** Its result rows were released, or have expired. Undo does not need them. */
  isReleased: boolean;
  /** The batch that took it back, while its status is `undone`. */
  undoneBy: string | null;
  replays: number;
  counts: { steps: number; done: number; failed: number; unknown: number; changes: number };
  elapsedMs: number;
  /** The first few paths that it changed, or else read, from the root. */
  paths: string[];
  error: string | null;
  /** Whether it is worth trying. Only trying shows whether a file has changed since. */
  canUndo: boolean;
  whyNoUndo: string | null;
}

export interface HistoryPage {
  /** Newest first. */
  entries: HistoryEntry[];
  /** The `before` of the next page, or null at the end. */
  next: number | null;
}

export interface HistoryRow {
  stepId: string;
  operation: string;
  state: string;
  path: string | null;
  error: string | null;
  /** For an `unknown` row: what the person should check. */
  advice: string | null;
  /** The row's other fields as JSON, clipped. */
  summary: string;
}

export interface FileChange {
  /** From the root. It names the file to `getFileDiff`. */
  path: string;
  kind: 'created' | 'changed' | 'deleted';
  isFolder: boolean;
  stepId: string;
  operation: string;
}

export interface BatchDetail extends HistoryEntry {
  /** At most 1,000: unknown and failed ones first. */
  rows: HistoryRow[];
  rowsTotal: number;
  /** For a batch that was rolled back, what it had meant to change. */
  changes: FileChange[];
  /** False once the old and new content is no longer kept. */
  hasDiffs: boolean;
}

export interface UndoConflict {
  path: string;
  /** What has become of it since the batch. */
  since: 'changed' | 'deleted' | 'created';
  /** The latest later batch that changed it. Null means that another program did. */
  by: { ref: string; client: string } | null;
}

export type UndoResult =
  | { isUndone: true; ref: string; restored: string[]; removed: string[] }
  | { isUndone: false; conflicts: UndoConflict[] };

export const historyMethods = {
  listHistory: method({
    /** Part of a path, client, key or ref. */
    search: z.string().max(500).optional(),
    status: z.enum(historyStatuses).optional(),
    includeReads: z.boolean().optional(),
    before: z.int().optional(),
    /** 100 unless given. */
    limit: z.int().min(1).max(500).optional(),
  })<HistoryPage>(),
  getBatch: method({ ref: text })<BatchDetail>(),
  /** `---` and `+++` lines, then hunks, or one line that says why there are none. */
  getFileDiff: method({ ref: text, path: text })<string>(),
  /** All or nothing. A conflict is a result; whatever else stops it is a failure. */
  undoBatch: method({ ref: text })<UndoResult>(),
  releaseBatch: method({ ref: text })(),
};
