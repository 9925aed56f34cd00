import path from 'node:path';
import { foldName } from '../../platform/file-names.ts';
import { displayPath, isInside, linkTarget, realPathOf } from '../../platform/paths.ts';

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

export function isInGitFolder(filePath: string): boolean {
  return filePath.split(path.sep).some((name) => foldName(name) === '.git');
}

/** Only names below `base` count, so a project that itself lives under `.claude` stays usable. */
export function selfRunningTest(base: string): (filePath: string) => boolean {
  const linkedTo = [...selfRunningNames]
    .map((name) => path.join(base, name))
    .filter((filePath) => linkTarget(filePath) !== undefined)
    .map((link) => realPathOf(link));
  return (filePath) =>
    linkedTo.some((target) => isInside(target, filePath)) || hasSelfRunningName(base, filePath);
}

export function hasSelfRunningName(base: string, filePath: string): boolean {
  const relative = displayPath(base, filePath);
  return relative.split('/').some((name) => selfRunningNames.has(foldName(name)));
}
