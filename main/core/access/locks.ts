import { randomUUID } from 'node:crypto';
import type { LockSummary } from '../../contract/control/commands.ts';
import { waitAtMost } from '../../platform/async.ts';
import { Failure } from '../../platform/errors.ts';
import type { Database } from '../store/database.ts';
import type { Caller } from './caller.ts';
import type { HostEvents } from './events.ts';
import type { GrantStore } from './grant-store.ts';
import { bindingTest, describeHolder, type Lock, type LockRequest } from './lock.ts';

const reconnectTimeoutMs = 10_000;

interface Waiter {
  request: LockRequest;
  signal: AbortSignal;
  granted: PromiseWithResolvers<Lock>;
}

interface HeldLock {
  lock: Lock;
  binds(filePath: string): boolean;
  waiters: Set<Waiter>;
}

/** Named locks that belong to connections. They are stored, so that they outlast a host. */
export class Locks {
  readonly #database: Database;
  readonly #events: HostEvents;
  readonly #held = new Map<string, HeldLock>();
  readonly #reconnectTimer: NodeJS.Timeout;

  constructor(database: Database, events: HostEvents, grants: GrantStore) {
    this.#database = database;
    this.#events = events;
    const stored = database.sql<string>('SELECT record FROM locks').pluck().all();
    const locks = stored.map((json) => JSON.parse(json) as Lock);
    for (const lock of locks)
      this.#held.set(lock.name, { lock, binds: bindingTest(lock), waiters: new Set() });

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
    const held = this.#held.get(request.name);
    if (!held) return this.#grant(request, new Set());

    if (waitMs > 0) {
      const waiter = { request, signal, granted: Promise.withResolvers<Lock>() };
      held.waiters.add(waiter);
      this.#events.emit('locks');
      const lock = await waitAtMost(waiter.granted.promise, waitMs, signal).finally(() => {
        if (held.waiters.delete(waiter)) this.#events.emit('locks');
      });
      if (lock) return lock;
    }
    const { lock } = this.#held.get(request.name) ?? held;
    const advice =
      lock.holder.id === request.holder.id
        ? 'That is this connection'
        : 'Set wait_ms to wait for it';
    throw new Failure('locked', `The lock ${describeHolder(lock)}. ${advice}.`);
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
    for (const held of this.#held.values()) {
      if (held.lock.holder.id !== caller.id && held.binds(filePath))
        return describeHolder(held.lock);
    }
    return undefined;
  }

  list(): LockSummary[] {
    return Array.from(this.#held.values(), ({ lock, waiters }) => {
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
        waiters: waiters.size,
      };
    });
  }

  close(): void {
    clearTimeout(this.#reconnectTimer);
    this.#held.clear();
  }

  #grant(request: LockRequest, waiters: Set<Waiter>): Lock {
    const holder = { ...request.holder, environment: {} };
    const lock = { ...request, holder, token: randomUUID(), acquiredAt: Date.now() };
    this.#database.sql('REPLACE INTO locks VALUES (?, ?)').run(lock.name, JSON.stringify(lock));
    this.#held.set(lock.name, { lock, binds: bindingTest(lock), waiters });
    this.#events.emit('locks');
    return lock;
  }

  #free({ lock, waiters }: HeldLock): void {
    for (const waiter of waiters) {
      waiters.delete(waiter);
      try {
        waiter.signal.throwIfAborted();
        return waiter.granted.resolve(this.#grant(waiter.request, waiters));
      } catch (error) {
        waiter.granted.reject(error);
      }
    }
    this.#held.delete(lock.name);
    this.#events.emit('locks');
    try {
      this.#database.sql('DELETE FROM locks WHERE name = ?').run(lock.name);
    } catch (error) {
      console.error('Cannot store that a lock is free:', error);
    }
  }

  #freeAll(isOver: (lock: Lock) => boolean): void {
    for (const held of this.#held.values()) if (isOver(held.lock)) this.#free(held);
  }
}

function idOf({ token }: Lock): string {
  return token.slice(0, 8);
}
