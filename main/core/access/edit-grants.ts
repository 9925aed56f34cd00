// Pure functions from one list of grants to the next.
import { covers, type Grant } from '../../contract/access.ts';
import { isInside } from '../../platform/paths.ts';
import { sortGrants, type Principal } from './effective-level.ts';
import { Reach } from './reach.ts';

export function isSameGrant(left: Grant, right: Omit<Grant, 'level'>): boolean {
  const isSameName = left.kind === 'own' || left.name === right.name;
  return left.folder === right.folder && left.kind === right.kind && isSameName;
}

export function withGrant(grants: readonly Grant[], grant: Grant): Grant[] {
  return dropIdleBlocks(sortGrants([...grants.filter((each) => !isSameGrant(each, grant)), grant]));
}

/**
 * Removing a grant that limits an outer one would raise somebody's access. Such a grant is set to
 * `none` instead.
 */
export function withoutGrants(grants: readonly Grant[], removed: Grant[]): Grant[] {
  const blocked = grants.map((grant): Grant => {
    return removed.includes(grant) ? { ...grant, level: 'none' } : grant;
  });
  let result = blocked;
  for (const [index, grant] of blocked.entries()) {
    if (!removed.includes(grants[index] ?? grant)) continue;
    const without = result.filter((each) => each !== grant);
    if (!raisesAccess(grants, without, grant.folder)) result = without;
  }
  return dropIdleBlocks(result);
}

/** Drops each `none` that no longer keeps anyone out. */
function dropIdleBlocks(grants: Grant[]): Grant[] {
  let result = grants;
  for (const block of grants.filter(({ level }) => level === 'none')) {
    const without = result.filter((each) => each !== block);
    if (!raisesAccess(result, without, block.folder)) result = without;
  }
  return result;
}

/** Tries every kind of connection that the grants tell apart, in every folder that they do. */
function raisesAccess(before: readonly Grant[], after: readonly Grant[], folder: string): boolean {
  // Only these can apply in the folder. A worktree's repository is looked up among them all.
  const related = before.filter(
    (grant) => isInside(grant.folder, folder) || isInside(folder, grant.folder),
  );
  const folders = new Set(
    related.map((grant) => grant.folder).filter((it) => isInside(folder, it)),
  );
  return principalsOf(related).some((principal) => {
    const [old, next] = [new Reach(before, principal), new Reach(after, principal)];
    return folders.values().some((each) => !covers(old.levelAt(each), next.levelAt(each)));
  });
}

function principalsOf(grants: Grant[]): Principal[] {
  const namesOf = (...kinds: Grant['kind'][]): string[] => [
    ...new Set(grants.filter(({ kind }) => kinds.includes(kind)).map(({ name }) => name)),
  ];
  const owners = namesOf('own');
  const inProjects = namesOf('own', 'project').flatMap((project) =>
    [project, ...owners.filter((owner) => isInside(project, owner))].map((workingFolder) =>
      principalIn(project, workingFolder),
    ),
  );
  // These have no grant in their own name: a client that is launched on a folder, and a stranger.
  const launchedOn = owners.map((owner) => ({ ...clientPrincipal(''), namedFolders: [owner] }));
  return [...inProjects, ...launchedOn, ...['', ...namesOf('client')].map(clientPrincipal)];
}

/** A typical connection that the grant is for. */
export function principalOf({ kind, name, folder }: Grant): Principal {
  if (kind === 'own') return principalIn(name, folder);
  return kind === 'project' ? principalIn(name, name) : clientPrincipal(name);
}

function principalIn(project: string, workingFolder: string): Principal {
  return { client: '', project, workingFolder, namedFolders: [] };
}

function clientPrincipal(client: string): Principal {
  return { client, project: undefined, workingFolder: '', namedFolders: [] };
}
