// Where a disk ignores letter case, the old name of a file that was renamed from `a` to `A` still
// finds it. Only the folder's listing says which of the two exists.
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { isMissing } from '../../platform/errors.ts';

/** The paths that differ from another of them in letter case alone. */
export function caseVariants(paths: Iterable<string>): string[] {
  const groups = Map.groupBy(new Set(paths), (each) => each.toLowerCase());
  return [...groups.values()].filter((group) => group.length > 1).flat();
}

/** Those of them that the disk does not have in that spelling. */
export function absentVariants(paths: Iterable<string>): Set<string> {
  const missing = new Set<string>();
  const byFolder = Map.groupBy(caseVariants(paths).toSorted(), (each) => path.dirname(each));
  for (const [folder, variants] of byFolder) {
    const names = missing.has(folder) ? new Set() : namesIn(folder);
    for (const each of variants) if (!names.has(path.basename(each))) missing.add(each);
  }
  return missing;
}

export function namesIn(folder: string): Set<string> {
  try {
    return new Set(readdirSync(folder));
  } catch (error) {
    if (isMissing(error)) return new Set();
    throw error;
  }
}
