import { covers, type Level, type Refusal } from '../../contract/access.ts';
import type { Choices } from '../../contract/control/requests.ts';
import { Failure } from '../../platform/errors.ts';
import { realPathOf } from '../../platform/paths.ts';
import { quote } from '../../platform/shell-quote.ts';
import { clipAround } from '../../platform/strings.ts';
import { listDamage } from '../store/damaged.ts';
import type { Approvals, PlannedChange } from './approvals.ts';
import { scopeOf, type Caller } from './caller.ts';
import type { GrantStore } from './grant-store.ts';
import type { Refusals } from './refusals.ts';
import type { Question, Requests } from './requests.ts';

interface FolderRequestsDependencies {
  stateFolder: string;
  grants: GrantStore;
  refusals: Refusals;
  approvals: Approvals;
  requests: Requests;
}

export interface FolderNeed {
  caller: Caller;
  /** Null to have the user pick one. */
  folder: string | null;
  level: Level;
  purpose: string;
  /** Where the level is needed, if not in the folder as a whole. */
  filePath?: string;
}

const maxPurposeChars = 300;

/** Asks the user for a level in a folder. */
export class FolderRequests {
  readonly #deps: FolderRequestsDependencies;

  constructor(deps: FolderRequestsDependencies) {
    this.#deps = deps;
  }

  /** Does not wait for the answer. */
  raise(need: FolderNeed): void {
    if (!this.#refusalOf(need)) this.#deps.requests.raise(this.#question(need));
  }

  /** Resolves if the user allows it in time, and otherwise throws what to tell them. */
  async require(need: FolderNeed, signal: AbortSignal): Promise<void> {
    const { requests, stateFolder } = this.#deps;
    const id = this.#refusalOf(need) ? undefined : await requests.ask(this.#question(need), signal);
    if (this.#isMet(need)) return;

    const refusal = this.#refusalOf(need);
    const wanted = `"${(refusal ?? need).level}" access to ${(refusal ?? need).folder ?? 'a folder'}`;
    const advice = refusal
      ? `The user refused ${wanted}. Do not ask again. To allow it after all, they can run:`
      : `This call needs ${wanted}. ${requests.advice(id)} They can also run:`;
    const sentences = [...listDamage(stateFolder), advice, grantCommand(need)];
    throw new Failure('approval_required', sentences.join(' '));
  }

  #question(need: FolderNeed): Question {
    const { caller, folder, level } = need;
    const { grants, refusals } = this.#deps;
    const scope = scopeOf(caller);
    const heldLevel = folder ? grants.reachOf(caller).levelAt(need.filePath ?? folder) : 'none';
    const purpose = clipAround(need.purpose, 0, maxPurposeChars);
    return {
      key: JSON.stringify(['folder', scope, folder, level]),
      details: { kind: 'folder', client: caller.client, scope, purpose, folder, level, heldLevel },
      plan: (choices) => this.#plan(need, choices),
      refuse: () => refusals.add({ folder, scope, level }),
      isSettled: () => this.#isMet(need) || this.#refusalOf(need) !== undefined,
    };
  }

  #plan(need: FolderNeed, choices: Choices): PlannedChange {
    const { grants, approvals } = this.#deps;
    const { level = need.level } = choices;
    if (need.folder && realPathOf(need.folder) !== need.folder)
      throw new Failure('changed_meanwhile', `${need.folder} leads elsewhere now.`);
    const folder = need.folder ?? (choices.folder && realPathOf(choices.folder));
    if (!folder)
      throw new Failure('invalid_arguments', 'This request needs a folder to be picked.');

    // Allowing never lowers a level.
    const held = grants.reachOf(need.caller).levelAt(folder);
    if (covers(held, level))
      return { effects: [`It has ${held} access to ${folder} already.`], warnings: [], apply() {} };
    return approvals.planGrant({
      folder,
      level,
      grantee: approvals.granteeFor(need.caller, folder),
    });
  }

  #isMet({ caller, folder, level, filePath }: FolderNeed): boolean {
    const reach = this.#deps.grants.reachOf(caller);
    return folder ? reach.hasLevel(filePath ?? folder, level) : reach.folders.length > 0;
  }

  #refusalOf({ caller, folder, level }: FolderNeed): Refusal | undefined {
    return this.#deps.refusals.find({ folder, level, scope: scopeOf(caller) });
  }
}

/** The command that meets a need, safe to paste into a shell. */
export function grantCommand({ caller, folder, level }: Omit<FolderNeed, 'purpose'>): string {
  const command = `deckhand roots add ${folder ? quote(folder) : 'FOLDER'} --access ${level}`;
  return folder === caller.project ? command : `${command} --for ${quote(scopeOf(caller))}`;
}
