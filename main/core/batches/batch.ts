import type { Demands } from '../access/gate.ts';
import type { Draft } from '../files/draft.ts';

export const rowStates = [
  'completed',
  'failed',
  'unknown',
  'pending',
  'preflight_ok',
  'running',
  'rolled_back',
] as const;

export interface RowData {
  path?: string;
  query?: string;
  sha256?: string;
  [field: string]: unknown;
}

export interface Row extends RowData {
  step_id: string;
  operation: string;
  state: (typeof rowStates)[number];
}

export interface StepContext {
  draft: Draft;
  signal: AbortSignal;
  /** The first row of each step that has succeeded so far, by its id. */
  earlier: ReadonlyMap<string, RowData | undefined>;
}

export interface StepResult {
  rows: RowData[];
  /** A search reached its limit. */
  isTruncated?: boolean;
  skipped?: string[];
  /** The batch that this step takes back. */
  undoes?: string;
}

export interface Step {
  id: string;
  operation: string;
  isChanging: boolean;
  /** The path to show if the step fails. */
  path?: string | undefined;
  /** All that the step may read or change, absolute or from the root. */
  claims: string[];
  run(context: StepContext): Promise<StepResult>;
}

/** `applying` is in the journal alone: a caller never sees it. */
export type BatchStatus =
  'applying' | 'completed' | 'partial_failure' | 'preflight_failed' | 'rolled_back' | 'interrupted';

/** What is known about a batch apart from its rows, and is never searched by. */
export interface BatchFacts {
  tool: string;
  client: string;
  root: string;
  demands: Demands;
  /** Tells a resent request from another one under the same key. */
  fingerprint?: string | undefined;
  steps: number;
  done: number;
  failed: number;
  unknown: number;
  rowCount: number;
  elapsedMs: number;
  truncated: string[];
  skipped: string[];
  failure?: { error: string; code: string } | undefined;
}

export interface Batch {
  ref: string;
  status: BatchStatus;
  isChanging: boolean;
  key: string | undefined;
  facts: BatchFacts;
}

export interface Outcome {
  batch: Batch;
  rows: Row[];
  /** Set when the key had been used, to what has become of that batch. */
  replay?: 'same' | 'in_progress' | 'undone' | 'released';
}
