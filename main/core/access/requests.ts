import { randomUUID } from 'node:crypto';
import { type AccessRequest, covers } from '../../contract/access.ts';
import type { Changes } from '../changes.ts';
import { Failure } from '../failure.ts';
import { hourMs } from '../units.ts';

const maxPerScope = 5;
const maxInAll = 25;

interface Pending {
  request: AccessRequest;
  isMet: () => boolean;
  closed: PromiseWithResolvers<void>;
  expiry: NodeJS.Timeout;
}

/** The questions that wait for the person. One outlasts its call, so a late answer still counts. */
export class Requests {
  readonly #pending = new Map<string, Pending>();
  readonly #changes: Changes;

  constructor(changes: Changes) {
    this.#changes = changes;
    changes.on('roots', () => {
      for (const [id, { isMet }] of this.#pending) if (isMet()) this.close(id);
    });
  }

  list(): AccessRequest[] {
    return Array.from(this.#pending.values(), ({ request }) => request);
  }

  get(id: string): AccessRequest {
    const pending = this.#pending.get(id);
    if (!pending) throw new Failure('not_found', 'That request was answered or has expired.');
    return pending.request;
  }

  /** Settles when the request is closed. Undefined if too many are waiting already. */
  raise(wish: Omit<AccessRequest, 'id'>, isMet: () => boolean): Promise<void> | undefined {
    const ofScope = [...this.#pending.values()].filter(
      ({ request }) => request.scope === wish.scope,
    );
    const twin = ofScope.find(({ request }) => request.folder === wish.folder);
    if (twin) {
      if (!covers(twin.request.level, wish.level)) {
        twin.request = { ...twin.request, level: wish.level };
        twin.isMet = isMet;
        this.#changes.emit('requests');
      }
      return twin.closed.promise;
    }
    if (ofScope.length >= maxPerScope || this.#pending.size >= maxInAll) return undefined;

    const id = randomUUID();
    const closed = Promise.withResolvers<void>();
    const expiry = setTimeout(() => this.close(id), hourMs).unref();
    this.#pending.set(id, { request: { ...wish, id }, isMet, closed, expiry });
    this.#changes.emit('requests');
    return closed.promise;
  }

  close(id: string): void {
    const pending = this.#pending.get(id);
    if (!pending) return;
    this.#pending.delete(id);
    clearTimeout(pending.expiry);
    pending.closed.resolve();
    this.#changes.emit('requests');
  }
}
