import type { Level, Root } from '../../contract/access.ts';
import type { accessMethods } from '../../contract/control/access.ts';
import type { Handlers } from '../../contract/control/method.ts';
import { approveFolder } from '../../core/access/approve.ts';
import type { Caller } from '../../core/access/caller.ts';
import { isFolder, realPathOf } from '../../core/access/paths.ts';
import { Failure } from '../../core/failure.ts';
import { listDamage } from '../../core/store/damaged.ts';
import type { Services } from '../services.ts';

export function accessHandlers({
  stateFolder,
  roots,
  requests,
  pause,
  access,
  changes,
  commands,
}: Services): Handlers<typeof accessMethods> {
  const { sandbox } = commands.launcher;
  const callers = new Set<Caller>();
  changes.on('callerJoined', (caller) => callers.add(caller));
  changes.on('callerLeft', (caller) => callers.delete(caller));
  const clientsOf = (root: Root): string[] => {
    const reaching = [...callers].filter((caller) => access.reach(caller).touches(root));
    return [...new Set(reaching.map((caller) => caller.client))];
  };
  const checkOffered = async (level: Level, folder: string): Promise<void> => {
    if (level === 'sandboxed' && roots.find(realPathOf(folder))?.level !== level)
      await sandbox.require();
  };

  return {
    setPaused: ({ paused }) => (paused ? pause.begin('The user paused all agents.') : pause.end()),
    listProblems: () => listDamage(stateFolder),
    getSandboxProblem: async ({ test }) =>
      (test ? await sandbox.problem() : sandbox.lastProblem) ?? null,
    listRoots: () =>
      roots.all.map((root) => ({
        ...root,
        missing: !isFolder(root.path),
        clients: clientsOf(root),
      })),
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
    listRefusals: () => roots.refusals(),
    clearRefusal: (refusal) => roots.clearRefusal(refusal),
  };
}
