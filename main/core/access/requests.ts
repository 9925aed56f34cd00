import { randomUUID } from 'node:crypto';
import { covers, type AccessRequest } from '../../contract/access.ts';
import { Failure } from '../../platform/errors.ts';
import { hourMs } from '../../platform/units.ts';
import type { HostEvents } from './events.ts';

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
  readonly #events: HostEvents;

  constructor(events: HostEvents) {
    this.#events = events;
    events.on('roots', () => {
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
  raise(wanted: Omit<AccessRequest, 'id'>, isMet: () => boolean): Promise<void> | undefined {
    const ofScope = [...this.#pending.values()].filter(
      ({ request }) => request.scope === wanted.scope,
    );
    const duplicate = ofScope.find(({ request }) => request.folder === wanted.folder);
    if (duplicate) {
      if (!covers(duplicate.request.level, wanted.level)) {
        duplicate.request = { ...duplicate.request, level: wanted.level };
        duplicate.isMet = isMet;
        this.#events.emit('requests');
      }
      return duplicate.closed.promise;
    }
    if (ofScope.length >= maxPerScope || this.#pending.size >= maxInAll) return undefined;

    const id = randomUUID();
    const closed = Promise.withResolvers<void>();
    const expiry = setTimeout(() => this.close(id), hourMs).unref();
    this.#pending.set(id, { request: { ...wanted, id }, isMet, closed, expiry });
    this.#events.emit('requests');
    return closed.promise;
  }

  close(id: string): void {
    const pending = this.#pending.get(id);
    if (!pending) return;
    this.#pending.delete(id);
    clearTimeout(pending.expiry);
    pending.closed.resolve();
    this.#events.emit('requests');
  }
}
