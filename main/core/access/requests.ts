import { randomUUID } from 'node:crypto';
import { covers } from '../../contract/access.ts';
import type { Preview } from '../../contract/control/access.ts';
import type { ApprovalRequest, Choices, RequestDetails } from '../../contract/control/requests.ts';
import { waitAtMost } from '../../platform/async.ts';
import { Failure } from '../../platform/errors.ts';
import { hourMs } from '../../platform/units.ts';
import type { HostEvents } from './events.ts';

const answerTimeoutMs = 20_000;
const maxPerScope = 5;
const maxInAll = 25;

/** A request, and what its answers do. */
export interface Question {
  details: RequestDetails;
  /** Questions with the same key are one. */
  key: string;
  /** What allowing it does. It stays open if `isSettled` is still false afterwards. */
  plan(choices: Choices): Preview & { apply(): Promise<void> | void };
  refuse(): Promise<void> | void;
  /** Whether it needs no answer any more, because of this answer or any other. */
  isSettled(): boolean;
}

interface Pending extends Question {
  request: ApprovalRequest;
  closed: PromiseWithResolvers<void>;
  expiry: NodeJS.Timeout | undefined;
}

/** Every question that waits for the user. One outlasts its call, so a late answer still counts. */
export class Requests {
  /** Without a desktop nobody sees a request arrive, so calls do not wait for the answer. */
  readonly hasDesktop: boolean;
  readonly #pending = new Map<string, Pending>();
  readonly #events: HostEvents;

  constructor(events: HostEvents, hasDesktop: boolean) {
    this.#events = events;
    this.hasDesktop = hasDesktop;
    events.on('roots', () => this.closeSettled());
  }

  /** Oldest first. A request for a folder is left out while one for a higher level waits. */
  list(): ApprovalRequest[] {
    const all = Array.from(this.#pending.values(), ({ request }) => request);
    return all.filter((request) => !all.some((other) => supersedes(other, request)));
  }

  get(id: string): Question & { request: ApprovalRequest } {
    const pending = this.#pending.values().find(({ request }) => request.id === id);
    if (pending) return pending;
    throw new Failure('not_found', `No request "${id}" waits. It was answered or has expired.`);
  }

  /**
   * Returns the request's id, or undefined if too many wait already. A `lasting` one is not raised
   * by an agent, so it has no such limit and does not expire.
   */
  raise(question: Question, { lasting = false } = {}): string | undefined {
    const known = this.#pending.get(question.key);
    if (known) return known.request.id;
    const byAgents = [...this.#pending.values()].filter(({ expiry }) => expiry);
    const ofScope = byAgents.filter(({ request }) => request.scope === question.details.scope);
    if (!lasting && (ofScope.length >= maxPerScope || byAgents.length >= maxInAll))
      return undefined;

    const request = { id: randomUUID().slice(0, 8), ...question.details };
    const expiry = lasting ? undefined : setTimeout(() => this.#close(question), hourMs).unref();
    const closed = Promise.withResolvers<void>();
    this.#pending.set(question.key, { ...question, request, closed, expiry });
    this.#events.emit('requests');
    return request.id;
  }

  /** Raises it, and waits a while for the answer. Returns its id if it still waits. */
  async ask(
    question: Question,
    signal?: AbortSignal,
    timeoutMs = answerTimeoutMs,
  ): Promise<string | undefined> {
    this.raise(question);
    const pending = this.#pending.get(question.key);
    if (pending && this.hasDesktop) await waitAtMost(pending.closed.promise, timeoutMs, signal);
    return this.#pending.get(question.key)?.request.id;
  }

  /** Tells an agent how the user can answer the request that `ask` left waiting. */
  advice(id: string | undefined, next = 'send the call again'): string {
    if (!id) return 'Too many requests wait already; ask the user to answer those first.';
    const tray = this.hasDesktop ? "approve it in Deckhand's tray, or to " : '';
    return `Ask the user to ${tray}run \`deckhand allow ${id}\`, then ${next}.`;
  }

  async allow(id: string, choices: Choices): Promise<void> {
    await this.get(id).plan(choices).apply();
    this.closeSettled();
  }

  async refuse(id: string): Promise<void> {
    const question = this.get(id);
    await question.refuse();
    this.#close(question);
    this.closeSettled();
  }

  closeSettled(): void {
    for (const pending of this.#pending.values()) if (pending.isSettled()) this.#close(pending);
  }

  #close({ key }: Question): void {
    const pending = this.#pending.get(key);
    if (!pending) return;
    this.#pending.delete(key);
    clearTimeout(pending.expiry);
    pending.closed.resolve();
    this.#events.emit('requests');
  }
}

function supersedes(higher: ApprovalRequest, lower: ApprovalRequest): boolean {
  if (higher.kind !== 'folder' || lower.kind !== 'folder') return false;
  const isSame = higher.scope === lower.scope && higher.folder === lower.folder;
  return isSame && !covers(lower.level, higher.level);
}
