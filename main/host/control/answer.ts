import type { Answer } from '../../contract/window.ts';
import { toFailure } from '../../core/failure.ts';

/** A control call's output or failure, in a form that can be sent to another process. */
export async function answerOf(call: () => Promise<unknown>): Promise<Answer> {
  try {
    return { output: await call() };
  } catch (error) {
    const { code, message } = toFailure(error);
    return { failure: { code, message } };
  }
}
