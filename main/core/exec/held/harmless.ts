import path from 'node:path';
import { isInside, realPathOf } from '../../../platform/paths.ts';
import type { Change, DiskEntry } from '../../disk/entry.ts';

/** The settings that cloning, and making a repository, a worktree or a submodule, write. */
const harmlessSetting = new RegExp(
  `^(${[
    'core\\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol|sparsecheckout(cone)?)',
    'remote\\..*\\.(fetch|push|tagopt|mirror|promisor|partialclonefilter)',
    'branch\\..*\\.(merge|rebase|description)',
    'submodule\\.(.*\\.)?(active|branch)',
    'extensions\\.(objectformat|worktreeconfig|refstorage|relativeworktrees)',
    'user\\.(name|email)|init\\.defaultbranch|pull\\.(rebase|ff)|push\\.default|index\\.sparse|gc\\.auto|(commit|tag)\\.gpgsign',
  ].join('|')})$`,
);
const addressSetting = /^(remote\..*\.(push)?url|submodule\..*\.url|branch\..*\.(push)?remote)$/;
/** Their settings can forbid things, so losing one is not harmless. */
const agentFolder = /^\.(agents|claude|codex|cursor|gemini)$/i;

export interface Surroundings {
  root: string;
  /** Every repository whose files are guarded. */
  gitFolders: Set<string>;
}

/** Whether one of git's own files makes it run nothing that it did not run before. */
export function isHarmlessToGit(
  { path: filePath, before, after }: Change,
  { root, gitFolders }: Surroundings,
): boolean {
  if (after.kind === 'absent' || filePath.endsWith('.sample')) return true;
  const text = textOf(after);
  const [folder, name] = [path.dirname(filePath), path.basename(filePath)];
  if (text === undefined || path.basename(folder) === 'hooks') return false;
  if (name !== 'config' && name !== 'config.worktree') {
    const target = (name === 'commondir' ? /^(.+)\n?$/ : /^gitdir: (.+)\n?$/).exec(text)?.[1];
    // The path must mean the same whatever symlinks are made later.
    const resolved =
      target && /^(\.\.\/)*(?!.*\.\.\/)/.test(`${target}/`) && path.resolve(folder, target);
    return Boolean(resolved && gitFolders.has(resolved) && realPathOf(resolved) === resolved);
  }
  const earlier = new Set(settingsIn(textOf(before) ?? '').map((each) => each.join('=')));
  return settingsIn(text).every(([key, value]) => {
    if (earlier.has(`${key}=${value}`) || harmlessSetting.test(key)) return true;
    // `ext::` and its kin name a program, and so can an argument that starts with a dash.
    if (addressSetting.test(key)) return !/::|^"?-/.test(value);
    return (
      key === 'core.worktree' && !value.includes('"') && isInside(root, path.resolve(folder, value))
    );
  });
}

export function isHarmlessRemoval(top: string): boolean {
  return !agentFolder.test(path.basename(top));
}

/** A line that is not plainly a section or a setting gets a key that no rule accepts. */
function settingsIn(config: string): [key: string, value: string][] {
  let section = '';
  return config.split(/\r?\n/).flatMap((line): [string, string][] => {
    if (/^[ \t]*([#;].*)?$/.test(line)) return [];
    const [, name, subsection] = /^\[([\w-]+)(?: "([^"\\]*)")?]$/.exec(line) ?? [];
    if (name) section = name.toLowerCase() + (subsection === undefined ? '' : `.${subsection}`);
    const [, key, value = ''] = /^[ \t]*([\w-]+) ?= ?([^\\]*)$/.exec(line) ?? [];
    return name ? [] : [[key ? `${section}.${key.toLowerCase()}` : '?', key ? value : line]];
  });
}

function textOf(entry: DiskEntry): string | undefined {
  return entry.kind === 'file' ? entry.bytes?.toString() : undefined;
}
