import { randomUUID } from 'node:crypto';
import type { LockSummary } from '../../contract/control/commands.ts';
import type { Access } from '../access/access.ts';
import type { Caller } from '../access/caller.ts';
import type { Changes } from '../changes.ts';
import { Failure } from '../failure.ts';
import type { Database } from '../store/database.ts';
import { waitAtMost } from '../wait.ts';
import { bindingTest, describeHolder, type Lock, type LockWish } from './lock.ts';

const returnLimitMs = 10_000;

interface Waiter {
  wish: LockWish;
  signal: AbortSignal;
  granted: PromiseWithResolvers<Lock>;
}

interface Held {
  lock: Lock;
  binds(place: string): boolean;
  waiters: Set<Waiter>;
}

/** Named locks that belong to connections. They are stored, so that they outlast a host. */
export class Locks {
  readonly #database: Database;
  readonly #changes: Changes;
  readonly #held = new Map<string, Held>();
  readonly #returnLimit: NodeJS.Timeout;

  constructor(database: Database, changes: Changes, access: Pick<Access, 'holds'>) {
    this.#database = database;
    this.#changes = changes;
    const stored = database.sql<string>('SELECT record FROM locks').pluck().all();
    const locks = stored.map((json) => JSON.parse(json) as Lock);
    for (const lock of locks)
      this.#held.set(lock.name, { lock, binds: bindingTest(lock), waiters: new Set() });

    const absent = new Set(locks.map(({ holder }) => holder.id));
    const freeAbsent = (): void => this.#freeAll(({ holder }) => absent.has(holder.id));
    this.#returnLimit = setTimeout(freeAbsent, returnLimitMs).unref();
    changes.on('callerJoined', ({ id }) => absent.delete(id));
    changes.on('callerLeft', ({ id }, reason) => {
      if (reason === 'closed') this.#freeAll(({ holder }) => holder.id === id);
    });
    changes.on('roots', () => {
      this.#freeAll(
        ({ holder, binding }) => !!binding && !access.holds(holder, binding.folder, 'write'),
      );
    });
  }

  async acquire(wish: LockWish, waitMs: number, signal: AbortSignal): Promise<Lock> {
    signal.throwIfAborted();
    bindingTest(wish);
    const held = this.#held.get(wish.name);
    if (!held) return this.#grant(wish, new Set());

    if (waitMs > 0) {
      const waiter = { wish, signal, granted: Promise.withResolvers<Lock>() };
      held.waiters.add(waiter);
      this.#changes.emit('locks');
      const lock = await waitAtMost(waiter.granted.promise, waitMs, signal).finally(() => {
        if (held.waiters.delete(waiter)) this.#changes.emit('locks');
      });
      if (lock) return lock;
    }
    const { lock } = this.#held.get(wish.name) ?? held;
    const advice =
      lock.holder.id === wish.holder.id ? 'That is this connection' : 'Set wait_ms to wait for it';
    throw new Failure('locked', `The lock ${describeHolder(lock)}. ${advice}.`);
  }

  /** Without a token, by force. */
  release(name: string, token?: string): void {
    const held = this.#held.get(name);
    if (!held) throw new Failure('not_found', `The lock "${name}" is not held.`);
    if (token !== undefined && token !== held.lock.token) {
      throw new Failure(
        'wrong_token',
        `The token is wrong. The lock ${describeHolder(held.lock)}.`,
      );
    }
    this.#free(held);
  }

  /** Why `caller` may not write at `place`, if a lock forbids it. */
  objection(caller: Caller, place: string): string | undefined {
    for (const held of this.#held.values()) {
      if (held.lock.holder.id !== caller.id && held.binds(place)) return describeHolder(held.lock);
    }
    return undefined;
  }

  list(): LockSummary[] {
    return Array.from(this.#held.values(), ({ lock, waiters }) => {
      const { name, note, acquiredAt, holder, binding } = lock;
      const { folder: project = holder.project ?? null, paths = [] } = binding ?? {};
      const { client, pid } = holder;
      return { name, client, pid, note, project, paths, acquiredAt, waiters: waiters.size };
    });
  }

  close(): void {
    clearTimeout(this.#returnLimit);
    this.#held.clear();
  }

  #grant(wish: LockWish, waiters: Set<Waiter>): Lock {
    const holder = { ...wish.holder, environment: {} };
    const lock = { ...wish, holder, token: randomUUID(), acquiredAt: Date.now() };
    this.#database.sql('REPLACE INTO locks VALUES (?, ?)').run(lock.name, JSON.stringify(lock));
    this.#held.set(lock.name, { lock, binds: bindingTest(lock), waiters });
    this.#changes.emit('locks');
    return lock;
  }

  #free({ lock, waiters }: Held): void {
    for (const waiter of waiters) {
      waiters.delete(waiter);
      try {
        waiter.signal.throwIfAborted();
        return waiter.granted.resolve(this.#grant(waiter.wish, waiters));
      } catch (error) {
        waiter.granted.reject(error);
      }
    }
    this.#held.delete(lock.name);
    this.#changes.emit('locks');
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
