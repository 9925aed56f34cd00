import type { Services } from '../services.ts';
import { accessHandlers } from './access-handlers.ts';
import type { Handlers } from './control.ts';

/** The part of the control API that needs only the state folder, so it works with no host. */
export function storedHandlers(services: Services): Omit<Handlers, 'status' | 'show' | 'stop'> {
  return { ...accessHandlers(services) };
}
