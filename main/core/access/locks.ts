import { randomUUID } from 'node:crypto';
import type { LockSummary } from '../../contract/control/locks.ts';
import { waitAtMost } from '../../platform/async.ts';
import { Failure } from '../../platform/errors.ts';
import type { Database } from '../store/database.ts';
import type { Caller } from './caller.ts';
import type { HostEvents } from './events.ts';
import type { GrantStore } from './grant-store.ts';
import { bindingTest, conflicts, describeHolder, type Lock, type LockRequest } from './lock.ts';

const reconnectTimeoutMs = 10_000;

interface Waiter {
  request: LockRequest;
  signal: AbortSignal;
  granted: PromiseWithResolvers<Lock>;
}

interface HeldLock {
  lock: Lock;
  binds(filePath: string): boolean;
}

/** Named locks that belong to connections. They are stored, so that they outlast a host. */
export class Locks {
  readonly #database: Database;
  readonly #events: HostEvents;
  readonly #held = new Map<string, HeldLock>();
  readonly #waiters = new Set<Waiter>();
  readonly #reconnectTimer: NodeJS.Timeout;

  constructor(database: Database, events: HostEvents, grants: GrantStore) {
    this.#database = database;
    this.#events = events;
    const stored = database.sql<string>('SELECT record FROM locks').pluck().all();
    const locks = stored.map((json) => JSON.parse(json) as Lock);
    for (const lock of locks) this.#held.set(lock.name, { lock, binds: bindingTest(lock) });

    const absent = new Set(locks.map(({ holder }) => holder.id));
    const freeAbsent = (): void => this.#freeAll(({ holder }) => absent.has(holder.id));
    this.#reconnectTimer = setTimeout(freeAbsent, reconnectTimeoutMs).unref();
    events.on('callerJoined', ({ id }) => absent.delete(id));
    events.on('callerLeft', ({ id }, reason) => {
      if (reason === 'closed') this.#freeAll(({ holder }) => holder.id === id);
    });
    events.on('roots', () => {
      this.#freeAll(
        ({ holder, binding }) =>
          !!binding && !grants.reachOf(holder).hasLevel(binding.folder, 'write'),
      );
    });
  }

  async acquire(request: LockRequest, waitMs: number, signal: AbortSignal): Promise<Lock> {
    signal.throwIfAborted();
    bindingTest(request);
    const held = this.#blockerOf(request);
    if (!held) return this.#grant(request);

    if (waitMs > 0) {
      const waiter = { request, signal, granted: Promise.withResolvers<Lock>() };
      this.#waiters.add(waiter);
      this.#events.emit('locks');
      const lock = await waitAtMost(waiter.granted.promise, waitMs, signal).finally(() => {
        if (this.#waiters.delete(waiter)) this.#events.emit('locks');
      });
      if (lock) return lock;
    }
    const { lock } = this.#blockerOf(request) ?? held;
    const advice =
      lock.holder.id === request.holder.id
        ? 'That is this connection'
        : 'Set wait_ms to wait for it';
    throw new Failure(
      'locked',
      `The lock ${describeHolder(lock)}${lock.name === request.name ? '' : ', and covers some of those paths'}. ${advice}.`,
    );
  }

  release(name: string, token: string): void {
    const held = this.#held.get(name);
    if (!held) throw new Failure('not_found', `The lock "${name}" is not held.`);
    if (token !== held.lock.token) {
      throw new Failure(
        'wrong_token',
        `The token is wrong. The lock ${describeHolder(held.lock)}.`,
      );
    }
    this.#free(held);
  }

  forceRelease(name: string, id: string): void {
    const held = this.#held.get(name);
    if (held && idOf(held.lock) === id) return this.#free(held);
    const now = held ? `The lock ${describeHolder(held.lock)}.` : 'It is free.';
    throw new Failure('changed_meanwhile', `That holder has let go, so nothing was freed. ${now}`);
  }

  /** Why `caller` may not write at `filePath`, if a lock forbids it. */
  denial(caller: Caller, filePath: string): string | undefined {
    // Where two locks meet after all, the older one counts, so that somebody can write.
    const lock = this.#held.values().find((held) => held.binds(filePath))?.lock;
    return lock && lock.holder.id !== caller.id ? describeHolder(lock) : undefined;
  }

  list(): LockSummary[] {
    return Array.from(this.#held.values(), ({ lock }) => {
      const { name, note, acquiredAt, holder, binding } = lock;
      const { folder: project = holder.project ?? null, paths = [] } = binding ?? {};
      const { client, pid } = holder;
      return {
        id: idOf(lock),
        name,
        client,
        pid,
        note,
        project,
        paths,
        acquiredAt,
        waiters: [...this.#waiters].filter(({ request }) => conflicts(lock, request)).length,
      };
    });
  }

  close(): void {
    clearTimeout(this.#reconnectTimer);
    this.#held.clear();
  }

  #blockerOf(request: LockRequest): HeldLock | undefined {
    return (
      this.#held.get(request.name) ??
      this.#held.values().find(({ lock }) => conflicts(lock, request))
    );
  }

  #grant(request: LockRequest): Lock {
    const holder = { ...request.holder, environment: {} };
    const lock = { ...request, holder, token: randomUUID(), acquiredAt: Date.now() };
    this.#database.sql('REPLACE INTO locks VALUES (?, ?)').run(lock.name, JSON.stringify(lock));
    this.#held.set(lock.name, { lock, binds: bindingTest(lock) });
    this.#events.emit('locks');
    return lock;
  }

  #free({ lock }: HeldLock): void {
    this.#held.delete(lock.name);
    try {
      this.#database.sql('DELETE FROM locks WHERE name = ?').run(lock.name);
    } catch (error) {
      console.error('Cannot store that a lock is free:', error);
    }
    for (const waiter of this.#waiters) {
      if (this.#blockerOf(waiter.request)) continue;
      this.#waiters.delete(waiter);
      try {
        waiter.signal.throwIfAborted();
        waiter.granted.resolve(this.#grant(waiter.request));
      } catch (error) {
        waiter.granted.reject(error);
      }
    }
    this.#events.emit('locks');
  }

  #freeAll(isOver: (lock: Lock) => boolean): void {
    for (const held of this.#held.values()) if (isOver(held.lock)) this.#free(held);
  }
}

function idOf({ token }: Lock): string {
  return token.slice(0, 8);
}
