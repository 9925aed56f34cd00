import { type Control, type ControlMethods, controlMethods } from '../../contract/control.ts';
import type { Handlers, Method } from '../../contract/control/method.ts';
import { Failure } from '../../core/failure.ts';
import { validate } from '../../core/validate.ts';

export type Dispatch = (name: string, input: unknown) => Promise<unknown>;

export function createControl(handlers: Partial<Handlers<ControlMethods>>): Control {
  return dispatchTo(controlMethods, handlers) as Control;
}

/** Checks each input against the contract, wherever the call came from. */
export function dispatchTo(
  methods: Record<string, Method>,
  handlers: Record<string, ((input: never) => unknown) | undefined>,
): Dispatch {
  return async (name, input) => {
    const method = Object.hasOwn(methods, name) ? methods[name] : undefined;
    if (!method)
      throw new Failure('unsupported', `The running Deckhand does not know "${name}". Restart it.`);
    const handler = handlers[name];
    if (!handler) throw new Failure('unavailable', 'Deckhand is not running.');
    return handler(validate(method.input, input) as never);
  };
}
