import path from 'node:path';
import { pathAndParents } from '../../../platform/paths.ts';

/** In rising strictness. */
const modes = ['write', 'read', 'hide'] as const;

/** What a command may do at a real path and below it, until a deeper rule says otherwise. */
export interface Rule {
  filePath: string;
  mode: (typeof modes)[number];
  /** For a hidden folder: the project's private one, which is shown in its place. */
  replacement?: string;
  /** For a hidden file: it reads as one comment, where otherwise it cannot be opened. */
  isBlanked?: boolean;
}

/** What a sandbox sees. Where no rule applies, that is nothing. */
export class View {
  /** Outermost first, and only those that change something. */
  readonly rules: Rule[];
  readonly #byPath = new Map<string, Rule>();

  /** Of two rules for one path, the stricter counts. */
  constructor(rules: Rule[]) {
    this.rules = outermostFirst(rules).filter((rule) => {
      if (this.#byPath.has(rule.filePath)) return false;
      const around = this.modeAt(rule.filePath);
      this.#byPath.set(rule.filePath, rule);
      return rule.mode !== around || rule.replacement !== undefined;
    });
  }

  modeAt(filePath: string): Rule['mode'] {
    return this.ruleAt(filePath)?.mode ?? 'hide';
  }

  ruleAt(filePath: string): Rule | undefined {
    for (const each of pathAndParents(filePath)) {
      const rule = this.#byPath.get(each);
      if (rule) return rule;
    }
    return undefined;
  }

  /**
   * A folder above a protected path could be renamed, and another put in its place. A mount point
   * cannot, even once a later mount has covered it, and then files still move freely in and out.
   */
  foldersToPin(overmounts: Rule[]): string[] {
    const all = [...this.rules, ...overmounts];
    const own = new Set(all.map(({ filePath }) => filePath));
    const above = new Set(
      all.flatMap(({ filePath }) => [...pathAndParents(path.dirname(filePath))]),
    );
    return [...above].filter((each) => !own.has(each) && this.modeAt(each) === 'write').toSorted();
  }
}

export function outermostFirst(rules: Rule[]): Rule[] {
  return rules.toSorted(
    (left, right) =>
      left.filePath.length - right.filePath.length ||
      modes.indexOf(right.mode) - modes.indexOf(left.mode),
  );
}
