import type { ControlMethods } from '../../contract/control.ts';
import type { hostMethods } from '../../contract/control/host.ts';
import type { Handlers } from '../../contract/control/method.ts';
import type { Services } from '../services.ts';
import { accessHandlers } from './access-handlers.ts';
import { commandHandlers } from './command-handlers.ts';
import { historyHandlers } from './history-handlers.ts';
import { projectHandlers } from './project-handlers.ts';
import { setupHandlers } from './setup-handlers.ts';

/** The part of the control API that needs only the state folder, so it works with no host. */
export function storedHandlers(
  services: Services,
): Handlers<Omit<ControlMethods, keyof typeof hostMethods>> {
  return {
    ...accessHandlers(services),
    ...commandHandlers(services),
    ...projectHandlers(services),
    ...setupHandlers(services),
    ...historyHandlers(services),
  };
}
