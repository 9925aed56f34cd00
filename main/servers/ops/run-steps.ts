import type { Access } from '../../core/access/access.ts';
import type { PathGuard } from '../../core/access/path-guard.ts';
import type { HeldFiles } from '../../core/exec/held/held-files.ts';
import type { BatchRunner } from '../../core/files/batches/batch-runner.ts';
import type { BatchOutcome } from '../../core/files/batches/batch.ts';
import type { RowStore } from '../../core/files/batches/row-store.ts';
import type { Timeline } from '../../core/timeline/timeline.ts';
import { isFolder } from '../../platform/paths.ts';
import type { Call } from '../tool.ts';
import { planSteps } from './plan-steps.ts';
import type { StepSource } from './step-schema.ts';

export interface OpsServices {
  access: Access;
  batches: BatchRunner;
  rows: RowStore;
  timeline: Timeline;
  heldFiles: HeldFiles;
  scratchFolder: string;
}

interface StepsRequest {
  steps: StepSource[];
  root?: string | undefined;
  idempotency_key?: string | undefined;
  dry_run?: boolean;
}

export function runSteps(
  services: OpsServices,
  { steps, root, idempotency_key: key, dry_run: isDryRun }: StepsRequest,
  guard: PathGuard,
  { caller, signal }: Call,
): Promise<BatchOutcome> {
  const { access, batches, scratchFolder } = services;
  // With several named folders and no root, a search covers them all.
  const isSearch = (step: StepSource): boolean => !('path' in step) && step.op !== 'undo';
  const others =
    root === undefined && steps.some(isSearch)
      ? caller.namedFolders.filter((each) => each !== guard.root)
      : [];
  const usable = others.filter(
    (folder) => access.hasLevel(caller, folder, 'read') && isFolder(folder),
  );
  const skipped = others
    .filter((folder) => !usable.includes(folder))
    .map((folder) => `${folder}: missing or not approved`);

  const planned = planSteps(steps, services, {
    roots: [guard.root, ...usable],
    scratchFolder,
    skipped,
  });
  return batches.run({
    tool: 'ops_batch',
    guard,
    steps: planned,
    source: steps,
    key,
    isDryRun,
    signal,
  });
}
