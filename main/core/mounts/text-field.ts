import { Failure } from '../failure.ts';
import type { Params } from './session/peer.ts';

/** A field that a request is routed by. `String` would throw on an object with its own `toString`. */
export function textField(params: Params, name: string): string {
  const value = params[name];
  if (typeof value === 'string') return value;
  throw new Failure('invalid_arguments', `${name} must be a string.`);
}
