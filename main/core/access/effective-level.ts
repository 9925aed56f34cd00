import {
  covers,
  type Grant,
  type GrantLevel,
  type Level,
  type Scope,
} from '../../contract/access.ts';
import { isInside } from '../../platform/paths.ts';
import { scopeOf, type Caller } from './caller.ts';
import { findRepositoryOfWorktree } from './project.ts';

/** A folder, and the level that a connection has in it. */
export interface Root {
  path: string;
  level: Level;
}

/** What decides which grants apply to a connection. */
export type Principal = Pick<Caller, 'client' | 'project' | 'workingFolder' | 'namedFolders'>;

/** Outermost first. On one folder, its own grant comes first, so that the others override it. */
export function sortGrants(grants: readonly Grant[]): Grant[] {
  const keyOf = ({ folder, kind, name }: Grant): string =>
    `${folder}\0${kind === 'own' ? '' : kind}\0${name}`;
  return grants.toSorted((left, right) => (keyOf(left) < keyOf(right) ? -1 : 1));
}

/**
 * The root that gives a connection its level at a path: the innermost grant that is meant for it,
 * or the innermost one for everyone if that is higher. `grants` must be sorted.
 */
export function findRoot(
  grants: readonly Grant[],
  principal: Principal,
  filePath: string,
): Root | undefined {
  const { project, workingFolder, namedFolders } = principal;
  const named = namedFolders.filter((folder) => isInside(folder, filePath));
  if (namedFolders.length > 0 && named.length === 0) return undefined;

  const around = grants.filter((grant) => isInside(grant.folder, filePath));
  const candidates = [
    innermostFor(around, project && workingFolder, scopeOf(principal)),
    // A connection that was launched on a folder works in it.
    ...named.map((folder) => innermostFor(around, folder)),
    around.findLast((grant) => grant.kind === 'everyone'),
  ];
  const best = candidates.reduce((left, right) =>
    right && !covers(left?.level, right.level) ? right : left,
  );
  return best && best.level !== 'none' ? { path: best.folder, level: best.level } : undefined;
}

function innermostFor(
  around: Grant[],
  workingFolder: string | undefined,
  scope?: Scope,
): Grant | undefined {
  let found: Grant | undefined;
  for (const grant of around) {
    if (grant.kind !== 'own') {
      if (grant.name === scope) found = grant;
    } else if (workingFolder && isInside(grant.name, workingFolder)) found = grant;
    // An inner project's own grant limits those who come in through the outer folder.
    else if (found?.kind === 'own' && covers(found.level, grant.level)) found = grant;
  }
  return found;
}

/** A git worktree with no grant of its own has that of its repository. */
export function withWorktree(grants: readonly Grant[], project?: string): readonly Grant[] {
  if (!project || grants.some(({ folder, kind }) => folder === project && kind === 'own'))
    return grants;
  const repository = findRepositoryOfWorktree(project);
  const level = repository && ownLevelAt(grants, repository);
  if (!level) return grants;
  return sortGrants([...grants, { folder: project, kind: 'own', name: project, level }]);
}

/** What an agent that works in the folder gets from own grants alone. */
export function ownLevelAt(grants: readonly Grant[], folder: string): GrantLevel | undefined {
  return innermostFor(
    grants.filter((grant) => isInside(grant.folder, folder)),
    folder,
  )?.level;
}
