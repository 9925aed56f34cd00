import { pathAndParents } from '../../../platform/paths.ts';

/** In rising strictness. */
const modes = ['write', 'read', 'hide'] as const;

/** What a command may do at a real path and below it, until a deeper rule says otherwise. */
export interface Rule {
  filePath: string;
  mode: (typeof modes)[number];
  /** If the place is missing, a file with this text stands in for it, instead of an empty folder. */
  standIn?: string;
}

/** The rules that change something, outermost first. Where none applies, a command may only read. */
export function settle(rules: Rule[]): Rule[] {
  const ordered = rules.toSorted(
    (left, right) =>
      left.filePath.length - right.filePath.length ||
      modes.indexOf(right.mode) - modes.indexOf(left.mode),
  );
  const seen = new Map<string, Rule>();
  return ordered.filter((rule) => {
    if (seen.has(rule.filePath)) return false;
    const around = modeAt(seen, rule.filePath);
    if (around === 'hide' && rule.mode !== 'write') return false;
    seen.set(rule.filePath, rule);
    return rule.mode !== around;
  });
}

export function modeAt(rules: Map<string, Rule>, filePath: string): Rule['mode'] {
  for (const each of pathAndParents(filePath)) {
    const rule = rules.get(each);
    if (rule) return rule.mode;
  }
  return 'read';
}
