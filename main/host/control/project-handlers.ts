import type { Handlers } from '../../contract/control/method.ts';
import type { projectMethods } from '../../contract/control/projects.ts';
import type { Services } from '../services.ts';

export function projectHandlers(_services: Services): Handlers<typeof projectMethods> {
  return {};
}
