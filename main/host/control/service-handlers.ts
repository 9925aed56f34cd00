import type { ControlMethods } from '../../contract/control/control.ts';
import type { hostMethods } from '../../contract/control/host.ts';
import type { Handlers } from '../../contract/control/method.ts';
import type { Services } from '../wiring/services.ts';
import { accessHandlers } from './access-handlers.ts';
import { shellHandlers } from './shell-handlers.ts';
import { historyHandlers } from './history-handlers.ts';
import { networkHandlers } from './network-handlers.ts';
import { projectHandlers } from './project-handlers.ts';
import { setupHandlers } from './setup-handlers.ts';
import type { StoreMethod } from './store-handlers.ts';

/** The methods that need the services. They work with no host too. */
export function serviceHandlers(
  services: Services,
): Handlers<Omit<ControlMethods, keyof typeof hostMethods | StoreMethod>> {
  return {
    ...accessHandlers(services),
    ...shellHandlers(services),
    ...networkHandlers(services),
    ...projectHandlers(services),
    ...setupHandlers(services),
    ...historyHandlers(services),
  };
}
