import { covers, type Grant, type GrantLevel, type Level } from '../../contract/access.ts';
import { outermost } from '../../platform/paths.ts';
import { findRoot, withWorktree, type Principal, type Root } from './effective-level.ts';

/** The folders that one connection can get to, and its level in each. */
export class Reach {
  /** The folders that it can work in, without those that lie inside another. */
  readonly folders: string[];
  /** Every folder at which its level may differ from that of the folder around it. */
  readonly boundaries: string[];
  readonly grants: readonly Grant[];
  readonly #principal: Principal;

  constructor(grants: readonly Grant[], principal: Principal) {
    this.#principal = principal;
    this.grants = withWorktree(grants, principal.project);
    const granted = this.grants.map((grant) => grant.folder);
    this.boundaries = [...new Set([...principal.namedFolders, ...granted])];
    this.folders = outermost(this.boundaries.filter((folder) => this.rootAt(folder)));
  }

  hasLevel(filePath: string, level: Level): boolean {
    return covers(this.rootAt(filePath)?.level, level);
  }

  levelAt(filePath: string): GrantLevel {
    return this.rootAt(filePath)?.level ?? 'none';
  }

  /** Undefined if the path is out of reach. */
  rootAt(filePath: string): Root | undefined {
    return findRoot(this.grants, this.#principal, filePath);
  }
}
