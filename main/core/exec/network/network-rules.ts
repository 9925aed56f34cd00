import path from 'node:path';
import type { Scope } from '../../../contract/access.ts';
import type { NetworkRule } from '../../../contract/control/network.ts';
import { Failure } from '../../../platform/errors.ts';
import { isInside } from '../../../platform/paths.ts';
import type { HostEvents } from '../../access/events.ts';
import { findRepositoryOfWorktree } from '../../access/project.ts';
import type { Database } from '../../store/database.ts';
import {
  formatHost,
  matchesHost,
  parseHostPattern,
  type Endpoint,
  type HostPattern,
} from './host-pattern.ts';

/** The hosts that the user has allowed or refused. */
export class NetworkRules {
  readonly #database: Database;
  readonly #events: HostEvents;

  constructor(database: Database, events: HostEvents) {
    this.#database = database;
    this.#events = events;
  }

  list(): NetworkRule[] {
    return this.#database
      .sql<{ scope: string; host: string; is_allowed: number }>(
        'SELECT * FROM network_rules ORDER BY 1, 2',
      )
      .all()
      .map(({ scope, host, is_allowed }) => ({
        scope: scope || null,
        host,
        isAllowed: is_allowed === 1,
      }));
  }

  /** Returns the host as it is stored. */
  set({ scope, host: given, isAllowed }: NetworkRule): string {
    const host = formatHost(parseHostPattern(given));
    this.#database
      .sql('REPLACE INTO network_rules VALUES (?, ?, ?)')
      .run(scope ?? '', host, Number(isAllowed));
    this.#events.emit('network');
    return host;
  }

  remove(scope: Scope | null, given: string): void {
    const host = formatHost(parseHostPattern(given));
    const remove = this.#database.sql('DELETE FROM network_rules WHERE scope = ? AND host = ?');
    if (remove.run(scope ?? '', host).changes === 0)
      throw new Failure('not_found', `There is no rule for ${host} in ${scope ?? 'all projects'}.`);
    this.#events.emit('network');
  }

  /** Undefined if the user has not said. A refusal only stops the asking, so any allowance beats it. */
  allows(scope: Scope, endpoint: Endpoint): boolean | undefined {
    const matching = this.#rulesOf(scope).filter(({ host }) =>
      matchesHost(parseHostPattern(host), endpoint),
    );
    return matching.length > 0 ? matching.some(({ isAllowed }) => isAllowed) : undefined;
  }

  allowedFor(scope: Scope): HostPattern[] {
    return this.#rulesOf(scope).flatMap(({ host, isAllowed }) =>
      isAllowed ? parseHostPattern(host) : [],
    );
  }

  #rulesOf(scope: Scope): NetworkRule[] {
    const appliesTo = (folder: string): boolean =>
      isInside(folder, scope) || isInside(folder, findRepositoryOfWorktree(scope) ?? scope);
    return this.list().filter(
      (rule) =>
        rule.scope === null ||
        (path.isAbsolute(scope) ? appliesTo(rule.scope) : rule.scope === scope),
    );
  }
}
