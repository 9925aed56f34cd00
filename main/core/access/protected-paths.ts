import path from 'node:path';
import picomatch from 'picomatch';
import { isInside, linkTarget, realPathOf, shownPath } from './paths.ts';
import { foldName } from './spelling.ts';

/** What lies under these names is run by git, an editor or an agent without anyone asking. */
export const selfRunningNames: ReadonlySet<string> = new Set([
  '.agents',
  '.claude',
  '.codex',
  '.cursor',
  '.gemini',
  '.gitconfig',
  '.githooks',
  '.husky',
  '.mcp.json',
  '.vscode',
]);

export function isInGitFolder(place: string): boolean {
  return place.split(path.sep).some((name) => foldName(name) === '.git');
}

/** Only names below `base` count, so a project that itself lives under `.claude` stays usable. */
export function selfRunningTest(base: string): (place: string) => boolean {
  const linkedTo = [...selfRunningNames]
    .map((name) => path.join(base, name))
    .filter((place) => linkTarget(place) !== undefined)
    .map((link) => realPathOf(link));
  return (place) =>
    linkedTo.some((target) => isInside(target, place)) ||
    shownPath(base, place)
      .split('/')
      .some((name) => selfRunningNames.has(foldName(name)));
}

/** `patterns` are globs on the file's name; one that starts with `!` makes an exception. */
export function secretTest(patterns: string[]): (place: string) => boolean {
  const exceptions = patterns.filter((each) => each.startsWith('!')).map((each) => each.slice(1));
  const matches = picomatch(
    patterns.filter((each) => !each.startsWith('!')),
    { dot: true, nocase: true, ignore: exceptions },
  );
  return (place) => matches(foldName(path.basename(place)));
}
