import type { Handlers } from '../../contract/control/method.ts';
import type { setupMethods } from '../../contract/control/setup.ts';
import type { Services } from '../services.ts';

export function setupHandlers(_services: Services): Partial<Handlers<typeof setupMethods>> {
  return {};
}
