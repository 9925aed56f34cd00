import type { Secrets } from '../../access/secrets.ts';
import { statOf } from '../../disk/stat.ts';
import type { ProtectedIndex } from './protected-index.ts';

/** File times come from a coarser clock than `Date.now`. */
const clockSlackMs = 5;

/** Tells a root's secrets from the files of such names that sandboxed commands make. */
export class SecretTracker {
  hidden = new Set<string>();
  #readable = new Set<string>();
  readonly #root: string;
  readonly #index: ProtectedIndex;
  readonly #secrets: Secrets;

  constructor(root: string, index: ProtectedIndex, secrets: Secrets) {
    this.#root = root;
    this.#index = index;
    this.#secrets = secrets;
  }

  /** A job runs beside the user for hours, so only a command can be taken for a file's maker. */
  update(writers: { isForeground: boolean; startedAt: number }[]): void {
    const names = this.#index.secretNames;
    if (writers.length === 0) this.#secrets.trustTracked(this.#root, names);
    const commandsSince = Math.min(
      ...writers.flatMap((each) => (each.isForeground ? each.startedAt : [])),
    );
    const [hidden, readable] = [new Set<string>(), new Set<string>()];
    for (const filePath of names) {
      const isByCommand =
        commandsSince < Infinity &&
        !this.hidden.has(filePath) &&
        (this.#readable.has(filePath) || bornAt(filePath) >= commandsSince - clockSlackMs);
      const isSecret = !isByCommand && this.#secrets.isSecret(filePath, this.#root);
      (isSecret ? hidden : readable).add(filePath);
      if (!isSecret && writers.length > 0) this.#secrets.noteMade(filePath);
    }
    [this.hidden, this.#readable] = [hidden, readable];
  }
}

function bornAt(filePath: string): number {
  try {
    const stats = statOf(filePath);
    return stats ? stats.birthtimeMs || stats.ctimeMs : 0;
  } catch {
    return 0;
  }
}
