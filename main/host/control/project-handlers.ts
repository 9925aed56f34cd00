import type { Handlers } from '../../contract/control/method.ts';
import type { projectMethods } from '../../contract/control/projects.ts';
import { Failure } from '../../core/failure.ts';
import type { Services } from '../services.ts';

export function projectHandlers(_services: Services): Handlers<typeof projectMethods> {
  const unsupported = (): never => {
    throw new Failure('unsupported', 'This version does not mount project servers.');
  };
  return {
    listProjects: () => [],
    listTrustRequests: () => [],
    describeProject: unsupported,
    trustEntry: unsupported,
    refuseEntry: unsupported,
    untrustEntry: unsupported,
    switchEntry: unsupported,
    restartServer: unsupported,
  };
}
