import type { Access } from '../../core/access/access.ts';
import type { PathGuard } from '../../core/access/path-guard.ts';
import type { BatchRunner } from '../../core/files/batches/batch-runner.ts';
import type { BatchOutcome } from '../../core/files/batches/batch.ts';
import type { RowStore } from '../../core/files/batches/row-store.ts';
import { isFolder } from '../../platform/paths.ts';
import { defaultResultBytes } from '../fit-result.ts';
import type { Call } from '../tool.ts';
import { planSteps, type PlanServices } from './plan-steps.ts';
import { isSearch, type StepSource } from './step-schema.ts';

/** Shared among a batch's reads, so that their rows stay within what a batch may store. */
const maxReadChars = 2_000_000;
const minReadChars = 12_000;

export interface OpsServices extends PlanServices {
  access: Access;
  batches: BatchRunner;
  rows: RowStore;
}

interface StepsRequest {
  steps: StepSource[];
  root?: string | undefined;
  idempotency_key?: string | undefined;
  dry_run?: boolean;
  max_bytes?: number | undefined;
}

export function runSteps(
  services: OpsServices,
  request: StepsRequest,
  guard: PathGuard,
  { caller, signal }: Call,
): Promise<BatchOutcome> {
  const {
    steps,
    root,
    idempotency_key: key,
    dry_run: isDryRun,
    max_bytes: maxBytes = defaultResultBytes,
  } = request;
  // With several named folders and no root, a search covers them all.
  const others =
    root === undefined && steps.some(isSearch)
      ? caller.namedFolders.filter((each) => each !== guard.root)
      : [];
  const roots = others.filter(
    (folder) => services.access.hasLevel(caller, folder, 'read') && isFolder(folder),
  );
  const skipped = others
    .filter((folder) => !roots.includes(folder))
    .map((folder) => `${folder}: missing or not approved`);

  const readChars = Math.max(
    minReadChars,
    Math.min(maxBytes, Math.floor(maxReadChars / steps.length)),
  );
  const bounded = steps.map((step) =>
    step.op === 'read_text' ? { ...step, max_chars: step.max_chars ?? readChars } : step,
  );
  const planned = planSteps(bounded, services, { roots, skipped });
  const source = key && steps.map(asFingerprinted);
  return services.batches.run({
    tool: 'ops_batch',
    guard,
    steps: planned,
    source,
    key,
    isDryRun,
    signal,
  });
}

/** Fills in fixed defaults, so that a resent read matches the fingerprint stored with its key. */
function asFingerprinted(step: StepSource): object {
  if (step.op !== 'read_text') return step;
  const { limit = 2000, max_chars = minReadChars, encoding, ...rest } = step;
  return { ...rest, limit, max_chars, encoding };
}
