import { accessSync, constants, lstatSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { TimeSlice } from '../../../platform/async.ts';
import { Failure, isMissing } from '../../../platform/errors.ts';
import { foldName } from '../../../platform/file-names.ts';
import { selfRunningNames } from '../../access/protected-paths.ts';
import { secretTest, type SecretTest } from '../../text/secret-patterns.ts';

/** Installed packages are most of a tree, and their `*.pem` files are certificates that they need. */
const skippedNames = new Set(['node_modules', 'site-packages', '__pycache__']);
const maxFolders = 200_000;
const maxRememberedRoots = 16;
/** A folder's time is this coarse on some disks, so a change just after a look may not move it. */
const timeSlackMs = 2000;

export interface ProtectedPath {
  filePath: string;
  kind: 'secret' | 'selfRunning' | 'git';
}

interface FolderScan {
  changedAt: number;
  folders: string[];
  protectedPaths: ProtectedPath[];
}

/** Finds the protected paths in a tree. A folder is listed again only when it has changed. */
export class ProtectedPathScanner {
  readonly patterns: string[];
  readonly #isSecret: SecretTest;
  readonly #listings = new Map<string, Map<string, FolderScan>>();

  constructor(secretPatterns: string[]) {
    this.patterns = secretPatterns;
    this.#isSecret = secretTest(secretPatterns);
  }

  async of(root: string, skipped: string): Promise<ProtectedPath[]> {
    const earlier = this.#listings.get(root);
    const listings = new Map<string, FolderScan>();
    const timeSlice = new TimeSlice();
    const protectedPaths: ProtectedPath[] = [];
    const folders = [root];
    for (const folder of folders) {
      if (folder === skipped) continue;
      const listing = this.#list(root, folder, earlier?.get(folder));
      listings.set(folder, listing);
      for (const inner of listing.folders) folders.push(inner);
      for (const find of listing.protectedPaths) protectedPaths.push(find);
      if (folders.length > maxFolders) {
        const text = `${root} has more than ${maxFolders} folders, too many for the sandbox to search for secrets. Approve smaller folders.`;
        throw new Failure('too_large', text);
      }
      await timeSlice.yieldIfDue();
    }
    this.#listings.delete(root);
    this.#listings.set(root, listings);
    const [oldest = root] = this.#listings.keys();
    if (this.#listings.size > maxRememberedRoots) this.#listings.delete(oldest);
    return protectedPaths;
  }

  #list(root: string, folder: string, earlier: FolderScan | undefined): FolderScan {
    const listing: FolderScan = { changedAt: NaN, folders: [], protectedPaths: [] };
    try {
      const { ctimeMs } = lstatSync(folder);
      if (ctimeMs === earlier?.changedAt) return earlier;
      accessSync(folder, constants.X_OK);
      const isOldEnough = Date.now() - ctimeMs > timeSlackMs;
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        const filePath = path.join(folder, entry.name);
        const name = foldName(entry.name);
        if (selfRunningNames.has(name))
          listing.protectedPaths.push({ filePath, kind: 'selfRunning' });
        if (name === '.git') listing.protectedPaths.push({ filePath, kind: 'git' });
        else if (entry.isDirectory()) {
          if (!skippedNames.has(entry.name)) listing.folders.push(filePath);
        } else if (this.#isSecret(filePath, root))
          listing.protectedPaths.push({ filePath, kind: 'secret' });
      }
      if (isOldEnough) listing.changedAt = ctimeMs;
    } catch (error) {
      // Otherwise one command could close a folder to this search, and the next open it again.
      if (!isMissing(error)) listing.protectedPaths.push({ filePath: folder, kind: 'secret' });
    }
    return listing;
  }
}
