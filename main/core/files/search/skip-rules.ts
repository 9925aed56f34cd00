import path from 'node:path';
import { childPath, displayPath, isInside } from '../../../platform/paths.ts';
import { readGitIndex } from '../../disk/git-index.ts';
import { statOf } from '../../disk/stat.ts';
import { IgnoreRules } from '../../tree/ignore-rules.ts';

export type SkipRule = '.gitignore' | 'node_modules';

/** What a search skips in and below one folder, for single paths. Ripgrep applies the same to a walk. */
export class SkipRules {
  readonly #top: string;
  readonly #folders = new Map<string, { rules: IgnoreRules; skippedBy: SkipRule | undefined }>();

  constructor(top: string) {
    this.#top = top;
  }

  workTreeOf(folder: string): string | undefined {
    return this.#folder(folder).rules.workTree;
  }

  ruleFor(filePath: string, isFolder: boolean): SkipRule | undefined {
    if (isFolder) return this.#folder(filePath).skippedBy;
    const { rules, skippedBy } = this.#folder(path.dirname(filePath));
    const rule = skippedBy ?? ownRule(rules, filePath, false);
    const { workTree } = rules;
    return rule && workTree && readGitIndex(workTree).has(displayPath(workTree, filePath))
      ? undefined
      : rule;
  }

  #folder(folder: string): { rules: IgnoreRules; skippedBy: SkipRule | undefined } {
    let known = this.#folders.get(folder);
    if (known) return known;
    const isTop = folder === this.#top || !isInside(this.#top, folder);
    const parent = isTop
      ? { rules: IgnoreRules.above(folder), skippedBy: undefined }
      : this.#folder(path.dirname(folder));
    const has = (name: string): boolean => statOf(childPath(folder, name)) !== undefined;
    const skippedBy = isTop ? undefined : (parent.skippedBy ?? ownRule(parent.rules, folder, true));
    const rules =
      has('.git') || has('.gitignore') ? parent.rules.inside(folder, has('.git')) : parent.rules;
    this.#folders.set(folder, (known = { rules, skippedBy }));
    return known;
  }
}

function ownRule(rules: IgnoreRules, filePath: string, isFolder: boolean): SkipRule | undefined {
  if (path.basename(filePath) === 'node_modules') return 'node_modules';
  return rules.ignores(filePath, isFolder) ? '.gitignore' : undefined;
}
