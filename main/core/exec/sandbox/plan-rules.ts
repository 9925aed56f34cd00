import { accessSync } from 'node:fs';
import path from 'node:path';
import { errorCode, Failure, toFailure } from '../../../platform/errors.ts';
import { isFolder, linkTarget, outermost, realPathOf } from '../../../platform/paths.ts';
import { clipEnd } from '../../../platform/strings.ts';
import { selfRunningNames } from '../../access/protected-paths.ts';
import type { SandboxBounds } from './bounds.ts';
import { credentialPaths } from './credentials.ts';
import { gitRules } from './git-rules.ts';
import type { ProtectedPath, ProtectedPathScanner } from './protected-path-scanner.ts';
import { settle, type Rule } from './rule.ts';

const shownPathChars = 500;

export interface RuleContext {
  bounds: SandboxBounds;
  homes: string[];
  stateFolder: string;
  privateFolder: string;
}

/** Everything that one command may and may not touch, as the disk is now. */
export async function planRules(
  context: RuleContext,
  scanner: ProtectedPathScanner,
): Promise<Rule[]> {
  const { bounds, homes, stateFolder, privateFolder } = context;
  const { readOnly, repository } = bounds;
  // A root that has become a symlink leads to a folder that nobody approved.
  const writable = bounds.writable.filter((root) => isFolder(root) && realPathOf(root) === root);
  const protectedPaths: ProtectedPath[] = writable.flatMap((root) => [
    { filePath: path.join(root, '.git'), kind: 'git' },
    ...Array.from(selfRunningNames, (name): ProtectedPath => ({
      filePath: path.join(root, name),
      kind: 'selfRunning',
    })),
  ]);
  if (repository) protectedPaths.push({ filePath: repository, kind: 'git' });
  const scanned = outermost([...writable, ...readOnly.filter(isFolder)]);
  for (const root of scanned) protectedPaths.push(...(await scanner.of(root, stateFolder)));

  const open = [...writable, privateFolder, ...(repository ? [repository] : [])];
  const credentials = homes.flatMap((home) => credentialPaths.map((each) => path.join(home, each)));
  const limits = [
    ...readOnly.map((filePath): Rule => ({ filePath, mode: 'read' })),
    ...[stateFolder, ...credentials, ...(bounds.hidden ?? [])].flatMap(hidden),
    ...protectedPaths.flatMap(rulesFor),
  ];
  return settle([
    ...open.map((filePath): Rule => ({ filePath, mode: 'write' })),
    ...limits.flatMap(real),
  ]);
}

function rulesFor({ filePath, kind }: ProtectedPath): Rule[] {
  if (kind === 'git') return gitRules(filePath);
  if (kind === 'selfRunning') return [{ filePath, mode: 'read' }];
  // `.env` is also a usual name for a link to a Python environment.
  return linkTarget(filePath) !== undefined && isFolder(filePath) ? [] : hidden(filePath);
}

function hidden(filePath: string): Rule[] {
  try {
    accessSync(filePath);
    return [{ filePath, mode: 'hide' }];
  } catch (error) {
    // No rule can name such a path, but a command could walk down to it.
    if (errorCode(error) !== 'ENAMETOOLONG') return [];
    const text = `A path is too long for the sandbox to protect, so it runs nothing here. Remove or shorten it: ${clipEnd(filePath, shownPathChars)}`;
    throw new Failure('too_large', text);
  }
}

/** A loop of symlinks leads nowhere, and a closed folder is hidden whole or cannot be written. */
function real(rule: Rule): Rule[] {
  try {
    return [{ ...rule, filePath: realPathOf(rule.filePath) }];
  } catch (error) {
    if (['ELOOP', 'invalid_path', 'EACCES'].includes(errorCode(error) ?? '')) return [];
    throw toFailure(error, rule.filePath);
  }
}
