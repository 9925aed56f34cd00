import { batchFailure, type BatchOutcome, type Step } from '../../core/files/batches/batch.ts';
import { Failure } from '../../platform/errors.ts';
import type { FileAccess } from './authorize.ts';
import type { ShellServices } from './shell-services.ts';

interface OneStep extends Pick<Step, 'isChanging' | 'run'> {
  tool: string;
  /** By default, the file. */
  claims?: string[];
  args: { idempotency_key?: string | undefined; [name: string]: unknown };
}

/** A file tool's call is a batch of one step, so it is atomic, serialised and undoable like any. */
export async function runOneStep(
  { batches }: ShellServices,
  { guard, filePath }: FileAccess,
  { tool, args, ...work }: OneStep,
  signal: AbortSignal,
): Promise<BatchOutcome> {
  const step = {
    id: 's1',
    operation: tool,
    path: guard.display(filePath),
    claims: [filePath],
    ...work,
  };
  const key = args.idempotency_key;
  const outcome = await batches.run({
    tool,
    guard,
    steps: [step],
    source: args,
    key,
    signal,
  });
  const failure = batchFailure(outcome);
  if (failure) throw new Failure(failure.code, failure.message.replace('Step s1: ', ''));
  if (outcome.replay !== 'in_progress') return outcome;
  throw new Failure(
    'in_progress',
    `The first call with the key "${key}" is still running. Send this one again.`,
  );
}
