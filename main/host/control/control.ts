import {
  type Control,
  type ControlInput,
  controlInputs,
  type ControlMethod,
  type ControlOutput,
} from '../../contract/control.ts';
import { Failure } from '../../core/failure.ts';
import { validate } from '../../core/validate.ts';

export type Handlers<Methods extends ControlMethod = ControlMethod> = {
  [Method in Methods]: (
    input: ControlInput<Method>,
  ) => ControlOutput<Method> | Promise<ControlOutput<Method>>;
};

/** Checks each input against the contract, wherever the call came from. */
export function createControl(handlers: Partial<Handlers>): Control {
  async function control(method: ControlMethod, input: unknown): Promise<unknown> {
    if (!Object.hasOwn(controlInputs, method)) {
      throw new Failure(
        'unsupported',
        `The running Deckhand does not know "${method}". Restart it.`,
      );
    }
    const handler = handlers[method];
    if (!handler) throw new Failure('unavailable', 'Deckhand is not running.');
    return handler(validate(controlInputs[method], input) as never);
  }
  return control as Control;
}
