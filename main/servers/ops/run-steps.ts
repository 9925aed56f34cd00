import type { Access } from '../../core/access/access.ts';
import type { Gate } from '../../core/access/gate.ts';
import { isFolder } from '../../core/access/paths.ts';
import type { Outcome } from '../../core/batches/batch.ts';
import type { Batches } from '../../core/batches/batches.ts';
import type { Call } from '../tool.ts';
import { planSteps } from './plan-steps.ts';
import type { StepSource } from './step-schema.ts';

export interface OpsServices {
  access: Access;
  batches: Batches;
  scratchFolder: string;
}

interface StepsRequest {
  steps: StepSource[];
  root?: string | undefined;
  idempotency_key?: string | undefined;
  dry_run?: boolean;
}

export function runSteps(
  { access, batches, scratchFolder }: OpsServices,
  { steps, root, idempotency_key: key, dry_run: isDryRun }: StepsRequest,
  gate: Gate,
  { caller, signal }: Call,
): Promise<Outcome> {
  // With several named folders and no root, a search covers them all.
  const isSearch = (step: StepSource): boolean => !('path' in step) && step.op !== 'undo';
  const others =
    root === undefined && steps.some(isSearch)
      ? caller.namedFolders.filter((each) => each !== gate.root)
      : [];
  const usable = others.filter(
    (folder) => access.holds(caller, folder, 'read') && isFolder(folder),
  );
  const skipped = others
    .filter((folder) => !usable.includes(folder))
    .map((folder) => `${folder}: missing or not approved`);

  const planned = planSteps(steps, batches, {
    roots: [gate.root, ...usable],
    scratchFolder,
    skipped,
  });
  return batches.runner.run({
    tool: 'ops_batch',
    gate,
    steps: planned,
    source: steps,
    key,
    isDryRun,
    signal,
  });
}
