import { accessSync, constants, lstatSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { secretTest, selfRunningNames } from '../access/protected-paths.ts';
import { foldName } from '../access/spelling.ts';
import { Failure, isMissing } from '../failure.ts';
import { Pacer } from '../pacer.ts';

/** Installed packages are most of a tree, and their `*.pem` files are certificates that they need. */
const skippedNames = new Set(['node_modules', 'site-packages', '__pycache__']);
const maxFolders = 200_000;
const maxRememberedRoots = 16;
/** A folder's time is this coarse on some disks, so a change just after a look may not move it. */
const timeSlackMs = 2000;

export interface Find {
  place: string;
  kind: 'secret' | 'selfRunning' | 'git';
}

interface Listing {
  changedAt: number;
  folders: string[];
  finds: Find[];
}

/** Finds the protected paths in a tree. A folder is listed again only when it has changed. */
export class Survey {
  readonly patterns: string[];
  readonly #isSecret: (place: string) => boolean;
  readonly #listings = new Map<string, Map<string, Listing>>();

  constructor(secretPatterns: string[]) {
    this.patterns = secretPatterns;
    this.#isSecret = secretTest(secretPatterns);
  }

  async of(root: string, skipped: string): Promise<Find[]> {
    const earlier = this.#listings.get(root);
    const listings = new Map<string, Listing>();
    const pacer = new Pacer();
    const finds: Find[] = [];
    const folders = [root];
    for (const folder of folders) {
      if (folder === skipped) continue;
      const listing = this.#list(folder, earlier?.get(folder));
      listings.set(folder, listing);
      for (const inner of listing.folders) folders.push(inner);
      for (const find of listing.finds) finds.push(find);
      if (folders.length > maxFolders) {
        const text = `${root} has more than ${maxFolders} folders, too many for the sandbox to search for secrets. Approve smaller folders.`;
        throw new Failure('too_large', text);
      }
      await pacer.breathe();
    }
    this.#listings.delete(root);
    this.#listings.set(root, listings);
    const [oldest = root] = this.#listings.keys();
    if (this.#listings.size > maxRememberedRoots) this.#listings.delete(oldest);
    return finds;
  }

  #list(folder: string, earlier: Listing | undefined): Listing {
    const listing: Listing = { changedAt: NaN, folders: [], finds: [] };
    try {
      const { ctimeMs } = lstatSync(folder);
      if (ctimeMs === earlier?.changedAt) return earlier;
      accessSync(folder, constants.X_OK);
      const isSettled = Date.now() - ctimeMs > timeSlackMs;
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        const place = path.join(folder, entry.name);
        const name = foldName(entry.name);
        if (selfRunningNames.has(name)) listing.finds.push({ place, kind: 'selfRunning' });
        if (name === '.git') listing.finds.push({ place, kind: 'git' });
        else if (entry.isDirectory()) {
          if (!skippedNames.has(entry.name)) listing.folders.push(place);
        } else if (this.#isSecret(place)) listing.finds.push({ place, kind: 'secret' });
      }
      if (isSettled) listing.changedAt = ctimeMs;
    } catch (error) {
      // Otherwise one command could close a folder to this search, and the next open it again.
      if (!isMissing(error)) listing.finds.push({ place: folder, kind: 'secret' });
    }
    return listing;
  }
}
