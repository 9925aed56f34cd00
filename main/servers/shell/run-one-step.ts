import { batchFailure } from '../../core/batches/batch-failure.ts';
import type { Outcome, Step } from '../../core/batches/batch.ts';
import { Failure } from '../../core/failure.ts';
import type { FileGrant } from './enter.ts';
import type { ShellServices } from './shell-services.ts';

interface OneStep extends Pick<Step, 'isChanging' | 'run'> {
  tool: string;
  args: { idempotency_key?: string | undefined; [name: string]: unknown };
}

/** A file tool's call is a batch of one step, so it is atomic, serialised and undoable like any. */
export async function runOneStep(
  { batches }: ShellServices,
  { gate, place }: FileGrant,
  { tool, args, ...work }: OneStep,
  signal: AbortSignal,
): Promise<Outcome> {
  const step = { id: 's1', operation: tool, path: gate.show(place), claims: [place], ...work };
  const key = args.idempotency_key;
  const outcome = await batches.runner.run({
    tool,
    gate,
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
