import { z } from 'zod';
import { method, text } from './method.ts';

export const entryKinds = ['batch', 'command', 'outside', 'call'] as const;
export type EntryKind = (typeof entryKinds)[number];

export const historyStatuses = [
  'applying',
  'running',
  'completed',
  'undone',
  'partial_failure',
  'preflight_failed',
  'rolled_back',
  'interrupted',
  'failed',
  'timed_out',
  'killed',
] as const;
export type HistoryStatus = (typeof historyStatuses)[number];

/** Times are in milliseconds since 1970. */
export interface HistoryEntry {
  /** Rises with time. It is the cursor for paging. */
  id: number;
  ref: string;
  kind: EntryKind;
  createdAt: number;
  project: string;
  /** The connection's id. Null for what the user or another program did. */
  session: string | null;
  client: string;
  tool: string;
  /** A batch's root, or a command's working folder. */
  root: string;
  key: string | null;
  status: HistoryStatus;
  /** False for a batch that only read, a dry run, and a change to ignored files alone. */
  isChanging: boolean;
  /** A batch's result rows were released, or have expired. Undo does not need them. */
  isReleased: boolean;
  /** The entry that took it back, while its status is `undone`. */
  undoneBy: string | null;
  replays: number;
  counts: { steps: number; done: number; failed: number; unknown: number; changes: number };
  /** Null while it runs. */
  elapsedMs: number | null;
  /** The first few paths that it changed, or else read, from its project. */
  paths: string[];
  error: string | null;
  /** Whether it is worth trying. Only trying shows whether a file has changed since. */
  canUndo: boolean;
  whyNoUndo: string | null;
  /** What was run or called, or what an undo took back. */
  command: string | null;
  jobId: string | null;
  /** Null while it runs, and -1 for what was ended from outside. */
  exitCode: number | null;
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
  /** For an `unknown` row: what the user should check. */
  advice: string | null;
  /** The row's other fields as JSON, clipped. */
  summary: string;
}

export interface EntryDetail extends HistoryEntry {
  /** At most 1,000: unknown and failed ones first. */
  rows: HistoryRow[];
  rowsTotal: number;
  /** The end of a command's output, so far, or a call's arguments. */
  output: string | null;
  /** Sentences on what else to know: that HEAD moved, what was not saved, and the like. */
  notes: string[];
}

export interface FileChange {
  /** From the project. */
  path: string;
  realPath: string;
  kind: 'created' | 'changed' | 'deleted';
  isFolder: boolean;
  isIgnored: boolean;
  isSecret: boolean;
  stepId: string | null;
  operation: string | null;
  /** The ids of the path's first and last change, for `getFileDiff`. */
  range: [number, number];
}

export interface ChangeList {
  project: string;
  /** Ignored files come last. For a batch that was rolled back, what it had meant to change. */
  changes: FileChange[];
  total: number;
  /** False once the old and new content is no longer kept. */
  hasDiffs: boolean;
}

export interface UndoConflict {
  path: string;
  /** What has become of it since. */
  since: 'changed' | 'deleted' | 'created';
  /** The latest later entry of an agent or the user that changed it. Null for another program. */
  by: { ref: string; client: string } | null;
  /** Set if the trouble is not with the file's own content. */
  cause: string | null;
  /** The change that was to be undone, and the later one. Only the first few conflicts have them. */
  sides: { title: string; diff: string }[];
}

export type UndoResult =
  | {
      isUndone: true;
      /** Of the undo itself. Empty for a preview. */
      ref: string;
      restored: string[];
      removed: string[];
      /** Those of `restored` in which later edits were kept. */
      merged: string[];
      notRestored: { path: string; reason: string }[];
      notes: string[];
    }
  | {
      isUndone: false;
      conflicts: UndoConflict[];
      /** How many files could be undone without those. */
      others: number;
    };

export interface SessionSummary {
  /** Its newest entry. */
  ref: string;
  client: string;
  project: string;
  startedAt: number;
  lastAt: number;
  entries: number;
}

export interface RecordingState {
  /** The folder that is recorded, which may lie around the root. */
  root: string;
  state: 'on' | 'off' | 'capturing' | 'failed';
  problem: string | null;
}

/** An entry alone, all of its session, or all that has happened in its project since just before it. */
const selection = {
  ref: text,
  scope: z.enum(['entry', 'session', 'since']),
  /** Only these files or folders, absolute or from the project. */
  paths: z.array(text).optional(),
};
export type Selection = z.output<z.ZodObject<typeof selection>>;

export const historyMethods = {
  listHistory: method({
    /** Each word must be part of a changed path, a command, a client, a key or a ref. */
    search: z.string().max(500).optional(),
    project: text.optional(),
    client: text.optional(),
    kind: z.enum(entryKinds).optional(),
    status: z.enum(historyStatuses).optional(),
    onlyFailures: z.boolean().optional(),
    /** Only the entries that changed this file, which is an absolute path. */
    file: text.optional(),
    includeReads: z.boolean().optional(),
    before: z.int().optional(),
    /** 100 unless given. */
    limit: z.int().min(1).max(500).optional(),
  })<HistoryPage>(),
  /** The present state of entries that were listed earlier. */
  getEntries: method({ ids: z.array(z.int()).max(500) })<HistoryEntry[]>(),
  getEntry: method({ ref: text })<EntryDetail>(),
  listHistoryFilters: method({})<{ projects: string[]; clients: string[] }>(),
  /** The latest ones that changed files. */
  listSessions: method({})<SessionSummary[]>(),
  getSession: method({ ref: text })<SessionSummary>(),
  listChanges: method({
    ...selection,
    /** Also the folders that only came or went with their files. */
    withFolders: z.boolean().optional(),
    limit: z.int().min(1).optional(),
  })<ChangeList>(),
  /** `git` gives a patch with one character for each byte; otherwise it is text for reading. */
  getFileDiff: method({
    path: text,
    range: z.tuple([z.int(), z.int()]),
    git: z.boolean().optional(),
  })<string>(),
  /** All or nothing. With the scope `since` it is a rewind. A conflict is a result, not a failure. */
  undo: method({
    ...selection,
    onConflict: z.enum(['stop', 'skip', 'force']).optional(),
    isPreview: z.boolean().optional(),
  })<UndoResult>(),
  releaseBatch: method({ ref: text })(),
  /** Returns how many entries were erased. */
  forgetProject: method({ folder: text })<number>(),
  /** By root. Only those with a grant at `write` or above have one. */
  listRecordings: method({})<Record<string, RecordingState>>(),
  setRecording: method({ folder: text, isOn: z.boolean() })(),
};
