import { hash } from 'node:crypto';
import { closeSync, readFileSync, readlinkSync } from 'node:fs';
import path from 'node:path';
import { childPath, displayPath, pathAndParents } from '../../platform/paths.ts';
import { mebibyte } from '../../platform/units.ts';
import { blobId, readGitIndex } from '../disk/git-index.ts';
import { openNoFollow } from '../disk/open-no-follow.ts';
import { statOf } from '../disk/stat.ts';
import type { Database } from '../store/database.ts';
import type { PreferenceStore } from '../store/preferences.ts';
import type { SecretTest } from '../text/secret-patterns.ts';
import { isTooBroad } from './project.ts';

const maxComparedBytes = 4 * mebibyte;

/**
 * Which files are secrets. One with such a name is none if git tracks it, or a sandbox made it. A
 * sandboxed command can add any name to git's index, so where one has run, a name alone proves nothing.
 */
export class Secrets {
  readonly #database: Database;
  readonly #preferences: PreferenceStore;

  constructor(database: Database, preferences: PreferenceStore) {
    this.#database = database;
    this.#preferences = preferences;
  }

  readonly isSecret: SecretTest = (filePath, base) => {
    if (!this.#preferences.hasSecretName(filePath, base)) return false;
    const [known, blob] = [this.#knownHash(filePath), indexedBlob(filePath)];
    if (blob && (known === null || !this.#hasHadSandbox(filePath))) return false;
    const bytes = blob || known ? readSmallFile(filePath) : undefined;
    return !bytes || (known !== hash('sha256', bytes) && !isBlob(blob, bytes));
  };

  /** For a moment at which no sandbox can write in the root, with its files that have a secret's name. */
  trustTracked(root: string, filePaths: Iterable<string>): void {
    const isFirst = !this.#hasHadSandbox(root);
    for (const filePath of filePaths) {
      const blob = indexedBlob(filePath);
      const known = this.#knownHash(filePath);
      if (!blob && known === null)
        this.#database.sql('DELETE FROM source_files WHERE path = ?').run(filePath);
      if (blob && known === undefined && (isFirst || isBlob(blob, readSmallFile(filePath))))
        this.#store(filePath, null);
    }
    if (isFirst) this.#database.sql('INSERT INTO sandboxed_roots VALUES (?)').run(root);
  }

  /** It is no secret for as long as its content stays, so the user can still put a real key in it. */
  noteMade(filePath: string): void {
    const [known, bytes] = [this.#knownHash(filePath), readSmallFile(filePath)];
    const sha256 = bytes && hash('sha256', bytes);
    if (sha256 && known !== null && known !== sha256) this.#store(filePath, sha256);
  }

  #knownHash(filePath: string): string | null | undefined {
    return this.#database
      .sql<string | null>('SELECT sha256 FROM source_files WHERE path = ?')
      .pluck()
      .get(filePath);
  }

  #store(filePath: string, sha256: string | null): void {
    const store = this.#database.sql('REPLACE INTO source_files VALUES (?, ?)');
    this.#database.transactionWithoutSync(() => store.run(filePath, sha256));
  }

  #hasHadSandbox(filePath: string): boolean {
    const find = this.#database.sql('SELECT 1 FROM sandboxed_roots WHERE root = ?');
    return pathAndParents(filePath).some((folder) => find.get(folder));
  }
}

function indexedBlob(filePath: string): string | undefined {
  try {
    const workTree = pathAndParents(path.dirname(filePath)).find((folder) =>
      statOf(childPath(folder, '.git')),
    );
    // A repository of dotfiles in the home folder may well hold real keys.
    return workTree && !isTooBroad(workTree)
      ? readGitIndex(workTree).get(displayPath(workTree, filePath))
      : undefined;
  } catch {
    return undefined;
  }
}

function isBlob(blob: string | undefined, bytes: Buffer | undefined): boolean {
  return bytes !== undefined && blob === blobId(bytes, blob?.length === 64 ? 'sha256' : 'sha1');
}

/** A symlink's content is its target, as it is for git. */
function readSmallFile(filePath: string): Buffer | undefined {
  let descriptor: number | undefined;
  try {
    const stats = statOf(filePath);
    if (stats?.isSymbolicLink()) return readlinkSync(filePath, 'buffer');
    if (!stats?.isFile() || stats.size > maxComparedBytes) return undefined;
    return readFileSync((descriptor = openNoFollow(filePath)));
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
