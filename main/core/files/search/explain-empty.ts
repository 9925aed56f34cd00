import { readdirSync, type Dirent } from 'node:fs';
import { counted } from '../../../contract/wording.ts';
import { childPath, displayPath, isInside } from '../../../platform/paths.ts';
import type { SearchArea } from './search-area.ts';

const maxNamed = 4;
const maxLookedAt = 600;
const looksLikeRegex = /\\[wdsbWDS.([]|\.[*+?]|\S\|\S|^\^|\$$|\[.+\][*+]/;

/** Why a search may have found nothing. `literal` is its pattern, if that was taken literally. */
export function explainEmptySearch(area: SearchArea, literal?: string): string | undefined {
  const notes = [
    literal &&
      looksLikeRegex.test(literal) &&
      'The pattern was taken literally; set regex: true if it is one.',
    area.file === undefined && describeSkipped(area),
  ];
  return notes.filter(Boolean).join(' ') || undefined;
}

/** What the glob matches and a rule hides. It looks only at the entries nearest the top. */
export function describeSkipped({
  draft: { guard },
  roots: [root = ''],
  glob,
  includeIgnored,
  skipRules,
}: SearchArea): string | undefined {
  const byRule = new Map<string, string[]>();
  const note = (rule: string, name: string): unknown =>
    byRule.get(rule)?.push(name) ?? byRule.set(rule, [name]);
  const wanted = glob.folders.reduce(childPath, root);
  const folders = [root];
  let left = maxLookedAt;
  let hasMatch = false;
  for (const folder of folders) {
    if (left <= 0) break;
    for (const entry of entriesOf(folder).slice(0, left)) {
      left -= 1;
      const [filePath, isFolder] = [childPath(folder, entry.name), entry.isDirectory()];
      const isMeant = isFolder
        ? isInside(filePath, wanted) || isInside(wanted, filePath)
        : glob.matches(displayPath(root, filePath));
      if (!isMeant || entry.name === '.git' || !guard.allows(filePath, 'look')) continue;
      const name = guard.display(filePath) + (isFolder ? '/' : '');
      const rule = includeIgnored ? undefined : skipRules.ruleFor(filePath, isFolder);
      if (entry.isSymbolicLink()) note('as symlinks', name);
      else if (!isFolder && !guard.allows(filePath, 'read')) note('as secret', name);
      else if (rule) note(rule === '.gitignore' ? 'by .gitignore' : 'as installed packages', name);
      else if (isFolder) folders.push(filePath);
      else hasMatch = true;
    }
  }
  if (byRule.size === 0)
    return hasMatch || left <= 0 ? undefined : 'No file matches the path and glob.';
  const parts = Array.from(byRule, ([rule, names]) => {
    const files = names.filter((name) => !name.endsWith('/')).length;
    const counts = [
      files > 0 && counted(files, 'file'),
      files < names.length && counted(names.length - files, 'folder'),
    ];
    return `${counts.filter(Boolean).join(' and ')} ${rule} (${names.slice(0, maxNamed).join(', ')}${names.length > maxNamed ? ', …' : ''})`;
  });
  const advice = byRule.keys().some((rule) => /ignore|packages/.test(rule))
    ? ' Name one as the path, or set include_ignored.'
    : '';
  return `Skipped ${left <= 0 ? 'at least ' : ''}${parts.join('; ')}.${advice}`;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // The search itself has reported it.
    return [];
  }
}
