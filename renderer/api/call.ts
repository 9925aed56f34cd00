import type { InputOf, OutputOf } from '../../main/contract/control/method.ts';
import type { WindowBridge, WindowMethods } from '../../main/contract/control/window.ts';

declare global {
  interface Window {
    deckhand: WindowBridge;
  }
}

export type MethodName = keyof WindowMethods;
export type Input<Name extends MethodName> = InputOf<WindowMethods[Name]>;
export type Output<Name extends MethodName> = OutputOf<WindowMethods[Name]>;

export async function call<Name extends MethodName>(
  name: Name,
  input: Input<Name>,
): Promise<Output<Name>> {
  const { output, failure } = await window.deckhand.call(name, input);
  if (failure) throw new Error(failure.message);
  return output as Output<Name>;
}
