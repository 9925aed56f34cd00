import type { Handlers } from '../../contract/control/method.ts';
import type { commandMethods } from '../../contract/control/commands.ts';
import type { Services } from '../services.ts';

export function commandHandlers(_services: Services): Handlers<typeof commandMethods> {
  return {} as Handlers<typeof commandMethods>;
}
