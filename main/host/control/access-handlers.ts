import type { Level } from '../../contract/access.ts';
import type { accessMethods } from '../../contract/control/access.ts';
import type { Handlers } from '../../contract/control/method.ts';
import { approveFolder } from '../../core/access/approve.ts';
import { Failure } from '../../platform/errors.ts';
import { realPathOf } from '../../platform/paths.ts';
import type { Services } from '../wiring/services.ts';
import type { StoreMethod } from './store-handlers.ts';

export function accessHandlers(
  services: Services,
): Handlers<Omit<typeof accessMethods, StoreMethod>> {
  const { stateFolder, roots, requests, launcher } = services;
  const { sandbox } = launcher;
  const checkOffered = async (level: Level, folder: string): Promise<void> => {
    if (level === 'sandboxed' && roots.find(realPathOf(folder))?.level !== level)
      await sandbox.require();
  };

  return {
    getSandboxProblem: async ({ test }) =>
      (test ? await sandbox.problem() : sandbox.lastProblem) ?? null,
    async addRoot(approval) {
      await checkOffered(approval.level, approval.path);
      return approveFolder(roots, stateFolder, approval);
    },
    removeRoot({ path }) {
      // As given first: a root that has since become a symlink resolves to another folder.
      if (roots.forget(path) || roots.forget(realPathOf(path))) return;
      throw new Failure('not_found', `${path} is not a root.`);
    },
    async approveRequest({ id, level, folder: picked }) {
      const { folder, scope } = requests.get(id);
      const path = folder ?? picked;
      if (!path)
        throw new Failure('invalid_arguments', 'This request needs a folder to be picked.');
      await checkOffered(level, path);
      if (folder && realPathOf(folder) !== folder) {
        throw new Failure(
          'changed_meanwhile',
          `${folder} now leads elsewhere, so it was not approved.`,
        );
      }
      approveFolder(roots, stateFolder, { path, level, scope });
      requests.close(id);
    },
    refuseRequest({ id }) {
      roots.refuse(requests.get(id));
      requests.close(id);
    },
    clearRefusal: (refusal) => roots.clearRefusal(refusal),
  };
}
