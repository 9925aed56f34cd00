import { Failure } from '../failure.ts';
import type { Outcome } from './batch.ts';

/** Why the call as a whole failed, if it did. A read-only batch fails only when every step does. */
export function batchFailure({ batch, replay }: Outcome): Failure | undefined {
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
