import { accessSync } from 'node:fs';
import path from 'node:path';
import { isFolder, linkTarget, realPathOf } from '../access/paths.ts';
import { selfRunningNames } from '../access/protected-paths.ts';
import { outermost } from '../access/reach.ts';
import { errorCode, Failure, toFailure } from '../failure.ts';
import { clipEnd } from '../text/clip.ts';
import type { Bounds } from './bounds.ts';
import { credentialPaths } from './credentials.ts';
import { gitRules } from './git-rules.ts';
import { type Rule, settle } from './rule.ts';
import type { Find, Survey } from './survey.ts';

const shownPathChars = 500;

export interface Setting {
  bounds: Bounds;
  homes: string[];
  stateFolder: string;
  privateFolder: string;
}

/** Everything that one command may and may not touch, as the disk is now. */
export async function planRules(setting: Setting, survey: Survey): Promise<Rule[]> {
  const { bounds, homes, stateFolder, privateFolder } = setting;
  const { readOnly, repository } = bounds;
  // A root that has become a symlink leads to a folder that nobody approved.
  const writable = bounds.writable.filter((root) => isFolder(root) && realPathOf(root) === root);
  const finds: Find[] = writable.flatMap((root) => [
    { place: path.join(root, '.git'), kind: 'git' },
    ...Array.from(selfRunningNames, (name): Find => ({
      place: path.join(root, name),
      kind: 'selfRunning',
    })),
  ]);
  if (repository) finds.push({ place: repository, kind: 'git' });
  const surveyed = outermost([...writable, ...readOnly.filter(isFolder)]);
  for (const root of surveyed) finds.push(...(await survey.of(root, stateFolder)));

  const open = [...writable, privateFolder, ...(repository ? [repository] : [])];
  const credentials = homes.flatMap((home) => credentialPaths.map((each) => path.join(home, each)));
  const limits = [
    ...readOnly.map((place): Rule => ({ place, mode: 'read' })),
    ...[stateFolder, ...credentials].flatMap(hidden),
    ...finds.flatMap(rulesFor),
  ];
  return settle([
    ...open.map((place): Rule => ({ place, mode: 'write' })),
    ...limits.flatMap(real),
  ]);
}

function rulesFor({ place, kind }: Find): Rule[] {
  if (kind === 'git') return gitRules(place);
  if (kind === 'selfRunning') return [{ place, mode: 'read' }];
  // `.env` is also a usual name for a link to a Python environment.
  return linkTarget(place) !== undefined && isFolder(place) ? [] : hidden(place);
}

function hidden(place: string): Rule[] {
  try {
    accessSync(place);
    return [{ place, mode: 'hide' }];
  } catch (error) {
    // No rule can name such a path, but a command could walk down to it.
    if (errorCode(error) !== 'ENAMETOOLONG') return [];
    const text = `A path is too long for the sandbox to protect, so it runs nothing here. Remove or shorten it: ${clipEnd(place, shownPathChars)}`;
    throw new Failure('too_large', text);
  }
}

/** A loop of symlinks leads nowhere, and a closed folder is hidden whole or cannot be written. */
function real(rule: Rule): Rule[] {
  try {
    return [{ ...rule, place: realPathOf(rule.place) }];
  } catch (error) {
    if (['ELOOP', 'invalid_path', 'EACCES'].includes(errorCode(error) ?? '')) return [];
    throw toFailure(error, rule.place);
  }
}
