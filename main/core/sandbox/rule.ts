import { lineage } from '../access/paths.ts';

/** In rising strictness. */
const modes = ['write', 'read', 'hide'] as const;

/** What a command may do at a real path and below it, until a deeper rule says otherwise. */
export interface Rule {
  place: string;
  mode: (typeof modes)[number];
  /** If the place is missing, a file with this text stands in for it, instead of an empty folder. */
  standIn?: string;
}

/** The rules that change something, outermost first. Where none applies, a command may only read. */
export function settle(rules: Rule[]): Rule[] {
  const ordered = rules.toSorted(
    (left, right) =>
      left.place.length - right.place.length ||
      modes.indexOf(right.mode) - modes.indexOf(left.mode),
  );
  const seen = new Map<string, Rule>();
  return ordered.filter((rule) => {
    if (seen.has(rule.place)) return false;
    const around = modeAt(seen, rule.place);
    if (around === 'hide' && rule.mode !== 'write') return false;
    seen.set(rule.place, rule);
    return rule.mode !== around;
  });
}

export function modeAt(rules: Map<string, Rule>, place: string): Rule['mode'] {
  for (const each of lineage(place)) {
    const rule = rules.get(each);
    if (rule) return rule.mode;
  }
  return 'read';
}
