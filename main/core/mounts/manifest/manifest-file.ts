import { readFileSync, statSync, type Stats } from 'node:fs';
import type { ManifestProblem } from '../../../contract/control/projects.ts';
import { assertSizeWithin, Failure, isMissing, toFailure } from '../../../platform/errors.ts';
import { mebibyte } from '../../../platform/units.ts';
import { codecFor } from '../../text/codec.ts';
import { parseManifest, type ManifestEntry } from './parse-manifest.ts';

/** One manifest's last good entries, and what is wrong with the file now. */
export class ManifestFile {
  path = '';
  exists = false;
  entries: ManifestEntry[] = [];
  error: ManifestProblem | null = null;
  readonly #locate: () => string;
  #stamp = '';

  /** `locate` is asked at each look, because a preference can move the file. */
  constructor(locate: () => string) {
    this.#locate = locate;
    this.refresh();
  }

  /** Reads the file again if it changed, and says whether it did. Otherwise it costs one `stat`. */
  refresh(): boolean {
    this.path = this.#locate();
    const stats = this.#stat();
    const stamp = stampOf(stats);
    if (stamp === this.#stamp) return false;
    this.#stamp = stamp;
    this.exists = stats !== undefined;
    try {
      if (stats instanceof Failure) throw stats;
      this.entries = stats ? parseManifest(this.#read(stats)) : [];
      this.error = null;
    } catch (error) {
      this.error = this.#problemOf(error);
    }
    return true;
  }

  /** Throws unless the file, as it is now, has this entry. */
  entry(name: string): ManifestEntry {
    if (this.error) throw new Failure('invalid_manifest', this.error.message);
    const entry = this.entries.find((each) => each.name === name);
    if (!entry) throw new Failure('not_found', `${this.path} has no server "${name}".`);
    return entry;
  }

  #stat(): Stats | Failure | undefined {
    try {
      return statSync(this.path, { throwIfNoEntry: false });
    } catch (error) {
      return isMissing(error) ? undefined : toFailure(error, 'it');
    }
  }

  #read(stats: Stats): string {
    if (!stats.isFile()) throw new Failure('not_a_file', 'it is not a regular file.');
    assertSizeWithin(mebibyte, stats.size, 'it');
    const bytes = readFileSync(this.path);
    return codecFor(bytes).decoder().write(bytes);
  }

  #problemOf(error: unknown): ManifestProblem {
    const cause =
      error instanceof RangeError ? 'it is nested too deeply.' : toFailure(error, 'it').message;
    const [, line, column] = /at line (\d+), column (\d+)/.exec(cause) ?? [];
    return {
      message: `${this.path}: ${cause}`,
      line: line ? Number(line) : null,
      column: column ? Number(column) : null,
    };
  }
}

function stampOf(stats: Stats | Failure | undefined): string {
  if (stats instanceof Failure) return stats.message;
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '';
}
