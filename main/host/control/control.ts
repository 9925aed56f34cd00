import {
  type Control,
  type ControlMethod,
  type ControlMethods,
  controlMethods,
} from '../../contract/control.ts';
import type { Handlers, Method } from '../../contract/control/method.ts';
import { Failure } from '../../core/failure.ts';
import { validate } from '../../core/validate.ts';

/** Checks each input against the contract, wherever the call came from. */
export function createControl(handlers: Partial<Handlers<ControlMethods>>): Control {
  async function control(name: ControlMethod, input: unknown): Promise<unknown> {
    if (!Object.hasOwn(controlMethods, name)) {
      throw new Failure('unsupported', `The running Deckhand does not know "${name}". Restart it.`);
    }
    const method: Method = controlMethods[name];
    const handler = handlers[name];
    if (!handler) throw new Failure('unavailable', 'Deckhand is not running.');
    return handler(validate(method.input, input) as never);
  }
  return control as Control;
}
