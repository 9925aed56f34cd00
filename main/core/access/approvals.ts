import type { Grant, Grantee } from '../../contract/access.ts';
import type { Preview } from '../../contract/control/access.ts';
import type { ControlInput } from '../../contract/control/control.ts';
import { Failure } from '../../platform/errors.ts';
import { isFolder, isInside, realPathOf } from '../../platform/paths.ts';
import type { PreferenceStore } from '../store/preferences.ts';
import type { Caller } from './caller.ts';
import { describeNewGrant, describeRevoke } from './describe-grants.ts';
import { isSameGrant, withGrant, withoutGrants } from './edit-grants.ts';
import { ownLevelAt } from './effective-level.ts';
import type { GrantStore } from './grant-store.ts';
import { findProject } from './project.ts';
import type { Refusals } from './refusals.ts';

interface ApprovalsDependencies {
  stateFolder: string;
  grants: GrantStore;
  refusals: Refusals;
  preferences: PreferenceStore;
}

/** What a change will do, and the function that makes it. */
export interface PlannedChange extends Preview {
  apply(): void;
}

/** The only way that grants change. Each change is planned first, so that it can be shown. */
export class Approvals {
  readonly #deps: ApprovalsDependencies;

  constructor(deps: ApprovalsDependencies) {
    this.#deps = deps;
  }

  planGrant(input: ControlInput<'setGrant'>): PlannedChange {
    const { stateFolder, grants, refusals } = this.#deps;
    const { grantee, level, includeOwn } = input;
    const folder = realPathOf(input.folder);
    if (!isFolder(folder)) throw new Failure('not_found', `${input.folder} is not a folder.`);
    if (isInside(stateFolder, folder))
      throw new Failure('protected', "Deckhand's state folder cannot be a root.");

    const wanted = [{ ...this.#identify(folder, grantee), level }];
    const needsOwn = includeOwn && wanted[0]?.kind !== 'own' && !ownLevelAt(grants.all, folder);
    if (needsOwn) wanted.push({ ...this.#identify(folder, { kind: 'own' }), level });
    const after = wanted.reduce<readonly Grant[]>(withGrant, grants.all);
    const previews = wanted.map((grant) => describeNewGrant(grant, grants.all, after));
    return {
      effects: [...new Set(previews.flatMap(({ effects }) => effects))],
      warnings: [...new Set(previews.flatMap(({ warnings }) => warnings))],
      apply: () =>
        grants.replace(after, () => wanted.forEach((grant) => refusals.clearOverruled(grant))),
    };
  }

  planRevoke({ folder: given, grantee }: ControlInput<'revokeGrants'>): PlannedChange {
    const { grants } = this.#deps;
    // As given first: a root that has since become a symlink resolves to another folder.
    const folder = grants.all.some((grant) => grant.folder === given) ? given : realPathOf(given);
    const one = grantee && this.#identify(folder, grantee);
    const removed = grants.all.filter(
      (grant) =>
        grant.level !== 'none' && (one ? isSameGrant(grant, one) : grant.folder === folder),
    );
    if (removed.length === 0)
      throw new Failure('not_found', `${given} has no ${one ? 'such grant' : 'grant'} to revoke.`);
    const after = withoutGrants(grants.all, removed);
    return { ...describeRevoke(removed, after), apply: () => grants.replace(after) };
  }

  /** The grantee that stands for exactly this connection's project or client in a folder. */
  granteeFor(caller: Caller, folder: string): Grantee {
    const { project, client } = caller;
    if (!project) return { kind: 'client', name: client };
    const isOwn = this.#ownerOf(folder) === project && !this.#findForProject(folder, project);
    return isOwn ? { kind: 'own' } : { kind: 'project', name: project };
  }

  #identify(folder: string, grantee: Grantee): Omit<Grant, 'level'> {
    const own = { folder, kind: 'own', name: this.#ownerOf(folder) } as const;
    if (!('name' in grantee))
      return grantee.kind === 'own' ? own : { folder, kind: 'everyone', name: '' };
    if (grantee.kind === 'client') return { folder, ...grantee };

    const project =
      this.#findForProject(folder, grantee.name)?.name ?? this.#projectOf(grantee.name);
    const isOwn = project === own.name && !this.#findForProject(folder, project);
    return isOwn ? own : { folder, kind: 'project', name: project };
  }

  #findForProject(folder: string, name: string): Grant | undefined {
    return this.#deps.grants.all.find((each) =>
      isSameGrant(each, { folder, kind: 'project', name }),
    );
  }

  /** The project whose agents the folder's own grant is for. Once stored, it can only widen. */
  #ownerOf(folder: string): string {
    const project = this.#projectOf(folder);
    const stored = this.#deps.grants.all.find((it) => it.folder === folder && it.kind === 'own');
    return stored && isInside(stored.name, project) ? stored.name : project;
  }

  #projectOf(given: string): string {
    const folder = realPathOf(given);
    return findProject(folder, this.#deps.preferences.values.projectRootMarkers) ?? folder;
  }
}
