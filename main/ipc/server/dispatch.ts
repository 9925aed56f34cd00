import {
  controlMethods,
  type Control,
  type ControlMethods,
} from '../../contract/control/control.ts';
import type { Handlers, Method } from '../../contract/control/method.ts';
import type { ControlResult } from '../../contract/control/window.ts';
import { Failure, toFailure } from '../../platform/errors.ts';
import { validate } from '../../platform/validate.ts';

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

/** A control call's output or failure, in a form that can be sent to another process. */
export async function toControlResult(call: () => Promise<unknown>): Promise<ControlResult> {
  try {
    return { output: await call() };
  } catch (error) {
    const { code, message } = toFailure(error);
    return { failure: { code, message } };
  }
}
