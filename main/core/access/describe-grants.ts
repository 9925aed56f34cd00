// The sentences that the window, the tray and the command line show before a grant changes.
import { homedir } from 'node:os';
import { covers, describeGrantee, type Grant } from '../../contract/access.ts';
import type { Preview } from '../../contract/control/access.ts';
import { displayPath, isInside, realPathOf } from '../../platform/paths.ts';
import { isSameGrant, principalOf } from './edit-grants.ts';
import type { Root } from './effective-level.ts';
import { isTooBroad } from './project.ts';
import { Reach } from './reach.ts';

const endsWork = 'Commands, jobs and servers that needed the old level are ended.';

export function describeNewGrant(
  grant: Grant,
  before: readonly Grant[],
  after: readonly Grant[],
): Preview {
  const { folder, level, kind } = grant;
  const [had, has] = [before, after].map((grants) => rootOf(grant, grants));
  const isLimit =
    kind === 'own' && after.some((each) => each.kind === 'own' && isAround(each, grant));
  const effects = [
    `${describeGrantee(grant)}: ${level} access to ${folder}.`,
    has && has.level !== level && `They still have ${has.level} access, by a grant on ${has.path}.`,
    isLimit && `Agents that come in by the folder around it get at most ${level} there.`,
    !covers(has?.level, had?.level ?? 'none') && endsWork,
    describeInner(folder, after),
  ];
  const earlier = before.find((each) => isSameGrant(each, grant));
  return {
    effects: effects.filter((each) => typeof each === 'string'),
    warnings: covers(earlier?.level, level) ? [] : warningsFor(grant),
  };
}

export function describeRevoke(removed: Grant[], after: readonly Grant[]): Preview {
  const effects = removed.map((grant) => {
    const kept = rootOf(grant, after);
    const who = describeGrantee(grant);
    if (!kept) return `${who}: no more access to ${grant.folder}.`;
    return `${who}: still ${kept.level} access to ${grant.folder}, by a grant on ${kept.path}.`;
  });
  const [{ folder } = { folder: '' }] = removed;
  const blocks = after.filter((each) => removed.some((grant) => isSameGrant(each, grant)));
  const notes = [
    blocks.length > 0 &&
      'It stays listed with no access, so that a wider grant does not apply there instead.',
    describeInner(folder, after),
    `${endsWork} Your files stay as they are.`,
  ];
  return { effects: [...effects, ...notes.filter((each) => each !== false)], warnings: [] };
}

function warningsFor({ folder, kind, level }: Grant): string[] {
  const isHome = isInside(folder, realPathOf(homedir()));
  const risk = covers(level, 'write') ? 'read and change' : 'read';
  return [
    level === 'full' &&
      'At full, commands run with all your rights and no sandbox. They can read and change anything that you can, anywhere, and approve more folders.',
    kind === 'everyone' &&
      `Every agent, in every project and client, can then ${risk} the files in ${folder}.`,
    isHome &&
      `${folder} holds your home folder. Agents could ${risk} all your projects and documents, and your shell's start-up files, which run with all your rights.`,
    !isHome && isTooBroad(folder) && `${folder} is a system folder, not a project.`,
  ].filter((each) => each !== false);
}

function describeInner(folder: string, grants: readonly Grant[]): string | false {
  const inner = grants.filter((each) => each.folder !== folder && isInside(folder, each.folder));
  const folders = [...new Set(inner.map((each) => displayPath(folder, each.folder)))];
  return folders.length > 0 && `The grants inside it stay as they are: ${folders.join(', ')}.`;
}

function rootOf(grant: Grant, grants: readonly Grant[]): Root | undefined {
  return new Reach(grants, principalOf(grant)).rootAt(grant.folder);
}

function isAround(outer: Grant, inner: Grant): boolean {
  return outer.folder !== inner.folder && isInside(outer.folder, inner.folder);
}
