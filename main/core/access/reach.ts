import { covers, type Level, type Root } from '../../contract/access.ts';
import { isInside } from '../../platform/paths.ts';
import { scopeOf, type Caller } from './caller.ts';
import { findRepositoryOfWorktree } from './project.ts';

/** What one connection can get to, given the approved roots. */
export class Reach {
  readonly approved: readonly Root[];
  /** The folders that it can work in, without those that lie inside another. */
  readonly folders: string[];
  readonly #roots: readonly Root[];

  constructor(approved: readonly Root[], caller: Caller) {
    this.approved = approved;
    this.#roots = withWorktree(approved, caller.project);
    const own = this.#roots.filter((root) => isOwn(root, caller)).map((root) => root.path);
    const { namedFolders } = caller;
    const folders =
      namedFolders.length === 0
        ? own
        : [
            ...namedFolders.filter((named) => innermost(this.#roots, named)),
            ...own.filter((folder) => namedFolders.some((named) => isInside(named, folder))),
          ];
    this.folders = outermost(folders);
  }

  touches(root: Root): boolean {
    return this.folders.some(
      (folder) => isInside(folder, root.path) || this.rootAt(folder) === root,
    );
  }

  hasLevel(filePath: string, level: Level): boolean {
    return covers(this.rootAt(filePath)?.level, level);
  }

  /** The root that decides the level at `filePath`, or undefined if the place is out of reach. */
  rootAt(filePath: string): Root | undefined {
    const isReached = this.folders.some((folder) => isInside(folder, filePath));
    return isReached ? innermost(this.#roots, filePath) : undefined;
  }
}

export function outermost(folders: string[]): string[] {
  return [...new Set(folders)].filter(
    (folder) => !folders.some((other) => other !== folder && isInside(other, folder)),
  );
}

function isOwn(root: Root, caller: Caller): boolean {
  const holdsWork = caller.project !== undefined && isInside(root.path, caller.workingFolder);
  return holdsWork || root.shared || root.scopes.includes(scopeOf(caller));
}

function innermost(roots: readonly Root[], filePath: string): Root | undefined {
  return roots.findLast((root) => isInside(root.path, filePath));
}

function withWorktree(roots: readonly Root[], project: string | undefined): readonly Root[] {
  if (!project || roots.some((root) => root.path === project)) return roots;
  const repository = findRepositoryOfWorktree(project);
  const level = repository && innermost(roots, repository)?.level;
  if (!level) return roots;
  const inherited = { path: project, level, shared: false, scopes: [] };
  return [...roots, inherited].toSorted((left, right) => left.path.length - right.path.length);
}
