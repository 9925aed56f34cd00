import { isInside, outermost } from '../../../platform/paths.ts';
import type { HostEvents } from '../../access/events.ts';
import { GuardedRoot, type GuardDependencies } from './guarded-root.ts';
import type { Holder } from './held-files.ts';

const lingerMs = 5 * 60_000;

/** The roots that sandboxes reach, or lately have. */
export class GuardedRoots {
  readonly #deps: GuardDependencies;
  readonly #open = new Map<string, { guarded: GuardedRoot; usedAt: number }>();
  #sweep: NodeJS.Timeout | undefined;

  constructor(deps: GuardDependencies & { events: HostEvents }) {
    this.#deps = deps;
    deps.events.on('settings', () => {
      for (const { guarded } of this.#open.values()) {
        guarded.index.reset();
        void guarded.catchUp();
      }
    });
    deps.events.on('writing', (changes) => {
      for (const [root, { guarded }] of this.#open)
        if (guarded.sandboxes.size > 0)
          for (const change of changes)
            if (isInside(root, change.path)) guarded.guard.expect(change);
    });
  }

  /** Those that a sandbox with these roots needs. */
  of(writable: string[], readOnly: string[]): GuardedRoot[] {
    const roots = new Set([...outermost([...writable, ...readOnly]), ...outermost(writable)]);
    return Array.from(roots, (root) => {
      const guarded = this.#open.get(root)?.guarded ?? new GuardedRoot(root, this.#deps);
      this.#open.set(root, { guarded, usedAt: performance.now() });
      this.#sweep ??= setInterval(() => this.#closeIdle(), lingerMs).unref();
      return guarded;
    });
  }

  /** Where sandboxes were running when the last host ended, with what they could not change. */
  leftByLastHost(): { root: string; holder: Holder; locks: string[] }[] {
    const rows = this.#deps.database
      .sql<{ root: string; state: string }>('SELECT * FROM guarded_roots')
      .all();
    return rows.map(({ root, state }) => ({
      root,
      ...(JSON.parse(state) as { holder: Holder; locks: string[] }),
    }));
  }

  /** Resolves once what running sandboxes have written around a folder has been judged. */
  async catchUp(folder: string): Promise<void> {
    for (const [root, { guarded }] of this.#open)
      if (isInside(root, folder) || isInside(folder, root)) await guarded.catchUp();
  }

  async close(): Promise<void> {
    clearInterval(this.#sweep);
    await Promise.all(Array.from(this.#open.values(), ({ guarded }) => guarded.close()));
    this.#open.clear();
  }

  #closeIdle(): void {
    for (const [root, { guarded, usedAt }] of this.#open) {
      if (guarded.sandboxes.size > 0 || performance.now() - usedAt < lingerMs) continue;
      this.#open.delete(root);
      void guarded.close();
    }
  }
}
