import type { TreeLease, Trees } from '../../tree/trees.ts';
import { ContentIndex, isCandidate } from './content-index.ts';
import { FileList } from './file-list.ts';
import { hashesOf } from './trigrams.ts';

const maxOpen = 4;
const maxCounted = 200;
const lingerMs = 30 * 60_000;
/** Past this share of the files, a walk is quicker than naming them. */
const maxCandidateShare = 0.2;
const fewCandidates = 100;

/** What a search looks for: any of these sets of literals, or with none only names. */
export type Wanted = string[][] | undefined;

export interface Candidates {
  /** From the root, with forward slashes. */
  names: string[];
  /** Whole paths. */
  tracked: string[];
  ruledOut: number;
}

interface OpenIndex {
  lease: TreeLease;
  list: FileList;
  workTree: string | undefined;
  content: ContentIndex | undefined;
  expiry: NodeJS.Timeout;
}

/** Rules files out of searches, in the folders where those have been slow more than once. */
export class SearchIndexes {
  readonly #trees: Trees;
  readonly #slowMs: number;
  readonly #open = new Map<string, OpenIndex>();
  readonly #wasSlow = new Set<string>();

  constructor(trees: Trees, slowMs = 15) {
    this.#trees = trees;
    this.#slowMs = slowMs;
  }

  /** Undefined if the folder has to be walked. */
  async candidates(
    root: string,
    workTree: string | undefined,
    wanted: Wanted,
    signal: AbortSignal,
  ): Promise<Candidates | undefined> {
    const index = this.#open.get(root);
    const alternatives = wanted?.map(hashesOf);
    if (
      !index ||
      index.workTree !== workTree ||
      (alternatives && (!index.content || alternatives.some(({ length }) => length === 0)))
    )
      return undefined;
    index.expiry.refresh();
    const listed = await index.list.read(signal).catch(() => {
      signal.throwIfAborted();
      this.#close(root);
    });
    if (!listed) return undefined;
    const { files, tracked } = listed;
    if (!alternatives) return { names: files.map(({ name }) => name), tracked, ruledOut: 0 };
    const names = files.filter((file) => isCandidate(file, alternatives)).map(({ name }) => name);
    if (names.length > 0) index.content?.update(files);
    const isWorthIt = names.length <= Math.max(fewCandidates, maxCandidateShare * files.length);
    return isWorthIt ? { names, tracked, ruledOut: files.length - names.length } : undefined;
  }

  noteWalk(root: string, workTree: string | undefined, wanted: Wanted, elapsedMs: number): void {
    // An index of contents costs far more than a list of names.
    if (elapsedMs < this.#slowMs * (wanted ? 3 : 1)) return;
    const key = `${wanted ? 'content' : 'names'} ${root}`;
    if (this.#wasSlow.size > maxCounted) this.#wasSlow.clear();
    if (!this.#wasSlow.has(key)) return void this.#wasSlow.add(key);
    if (this.#open.get(root)?.workTree !== workTree) this.#close(root);
    const index = this.#open.get(root) ?? this.#create(root, workTree);
    if (wanted && index.content) return;
    if (wanted) index.content = new ContentIndex(root);
    index.list.read(new AbortController().signal).then(
      (listed) => listed && index.content?.update(listed.files),
      () => this.#close(root),
    );
  }

  close(): void {
    for (const root of this.#open.keys()) this.#close(root);
  }

  #create(root: string, workTree: string | undefined): OpenIndex {
    for (const oldest of this.#open.keys().take(Math.max(0, this.#open.size + 1 - maxOpen)))
      this.#close(oldest);
    const lease = this.#trees.lease(this.#trees.rootAround(root) ?? root);
    const expiry = setTimeout(() => this.#close(root), lingerMs).unref();
    const index = {
      lease,
      workTree,
      list: new FileList(root, workTree, lease.tree),
      content: undefined,
      expiry,
    };
    this.#open.set(root, index);
    return index;
  }

  #close(root: string): void {
    const index = this.#open.get(root);
    this.#open.delete(root);
    clearTimeout(index?.expiry);
    index?.content?.close();
    index?.list.close();
    index?.lease[Symbol.dispose]();
  }
}
