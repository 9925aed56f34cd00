import { Failure } from '../../../platform/errors.ts';
import { dayMs } from '../../../platform/units.ts';
import type { Entry, EntryFacts, StoredEntry } from '../../timeline/entry.ts';
import type { Draft } from './draft.ts';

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
  /** Why a search may have found nothing. */
  note?: string | undefined;
  /** For a step that takes entries back. */
  facts?: Pick<EntryFacts, 'undone' | 'subject'>;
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

export const keyLifeMs = dayMs;

export interface BatchFacts extends EntryFacts {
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
  notes?: string[];
}

export type Batch = Entry<BatchFacts>;
export type StoredBatch = StoredEntry<BatchFacts>;

export interface BatchOutcome {
  batch: Batch;
  rows: Row[];
  /** Set when the key was used before: what has become of that batch. */
  replay?: 'same' | 'in_progress' | 'undone' | 'released';
  /** For a replay: the paths that are no longer as the batch left them. */
  changedSince?: string[];
}

/** Why the call as a whole failed, if it did. A read-only batch fails only when every step does. */
export function batchFailure({ batch, replay }: BatchOutcome): Failure | undefined {
  if (replay === 'undone') {
    return new Failure(
      'undone',
      'This batch ran and was undone since. To run it again, use a new key.',
    );
  }
  const { failure, done } = batch.facts;
  if (!failure || replay === 'in_progress' || (batch.status === 'partial_failure' && done > 0))
    return undefined;
  const effect = batch.status === 'preflight_failed' ? 'Nothing was changed. ' : '';
  return new Failure(failure.code, effect + failure.error);
}
