import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import type { Rule } from './rule.ts';

/**
 * Leaves a `.git` open for commits, but closes what makes git run programs: its hooks, its
 * configuration, and the pointers that would lead git to others.
 */
export function gitRules(git: string): Rule[] {
  // A pointer to a repository elsewhere, or no repository yet.
  if (!isRepository(git)) return [{ filePath: git, mode: 'read' }];
  // Git takes "." for no redirection, and fails on a folder or an empty file.
  return [closed(git, 'commondir', '.\n'), ...repositoryRules(git)];
}

function repositoryRules(git: string): Rule[] {
  return [
    closed(git, 'hooks'),
    closed(git, 'config', ''),
    closed(git, 'config.worktree', ''),
    ...foldersIn(path.join(git, 'worktrees')).flatMap((entry) => [
      closed(entry, 'config.worktree', ''),
      ...['commondir', 'gitdir']
        .map((name) => closed(entry, name))
        .filter(({ filePath }) => existsSync(filePath)),
    ]),
    ...submoduleRules(path.join(git, 'modules')),
  ];
}

/** A submodule's name may have slashes, so its repository lies at any depth. */
function submoduleRules(folder: string): Rule[] {
  return foldersIn(folder).flatMap((inner) =>
    isRepository(inner) ? repositoryRules(inner) : submoduleRules(inner),
  );
}

/** Not by HEAD alone, which a command could remove to have the next one find no repository. */
function isRepository(folder: string): boolean {
  return ['HEAD', 'config'].some((name) => existsSync(path.join(folder, name)));
}

function closed(folder: string, name: string, standIn?: string): Rule {
  return { filePath: path.join(folder, name), mode: 'read', standIn };
}

function foldersIn(folder: string): string[] {
  if (!existsSync(folder)) return [];
  const entries = readdirSync(folder, { withFileTypes: true });
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => path.join(folder, name));
}
