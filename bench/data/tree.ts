import assert from 'node:assert/strict';
import { cpSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { repository } from '../../scripts/locations.ts';
import type { Bench } from '../workload.ts';
import { makeFolder } from './folders.ts';
import { sourceText } from './source-text.ts';

export interface Tree {
  root: string;
  /** Every line that holds one of TERMS, in path order. */
  hits: Array<{ term: string; path: string; line: number }>;
  /** Every file that RARE_NAME matches, in path order. */
  rareFiles: string[];
}

export const TERMS: string[] = ['TODO', 'FIXME', 'HACK', 'DEPRECATED', 'WORKAROUND'];
export const RARE_NAME = '**/*.config.ts';

const HITS = 100;
const RARE_FILES = 20;

const trees = new Map<number, Tree>();

/** Thirty files to a folder, made once in a run. Workloads must leave it as it is. */
export function largeTree(bench: Bench, files = 30_000): Tree {
  const tree = trees.get(files) ?? makeTree(bench, files);
  trees.set(files, tree);
  return tree;
}

/** Throws unless what `pattern` finds in a free-form reply is exactly `expected`, in any order. */
export function assertMentions(reply: string, pattern: RegExp, expected: string[]): void {
  assert.deepEqual(new Set(reply.match(pattern)), new Set(expected));
}

/** A real tree: a copy of this project's installed packages, without what Deckhand would not save. */
export function packagesTree(bench: Bench): string {
  const [root, source] = [makeFolder(bench), join(repository, 'node_modules')];
  const isSaved = (path: string): boolean =>
    path === source ||
    (!/\/(node_modules|\.gitignore|\.vite.*)$/.test(path) && lstatSync(path).size <= 2 ** 24);
  cpSync(source, root, { recursive: true, verbatimSymlinks: true, filter: isSaved });
  execaSync('sync', ['--file-system', root]);
  return root;
}

function makeTree(bench: Bench, length: number): Tree {
  const hits: Tree['hits'] = [];
  const rareFiles: string[] = [];
  const files = Array.from({ length }, (_, index): [string, string] => {
    const rare = index % (length / RARE_FILES) === 0;
    const folder = `package-${padded(index / 600)}/module-${padded(index / 30)}`;
    const path = `${folder}/file-${padded(index)}${rare ? '.config' : ''}.ts`;
    if (rare) rareFiles.push(path);

    const text = sourceText(path, length > 30_000 ? 512 : 2048);
    const term = index % (length / HITS) === 0 && TERMS[hits.length % TERMS.length];
    if (!term) return [path, text];
    hits.push({ term, path, line: text.split('\n').length });
    return [path, `${text}// ${term}: look at this again\n`];
  });
  const root = makeFolder(bench, files);
  // Otherwise the kernel writes all this out in the middle of somebody's turn.
  execaSync('sync', ['--file-system', root]);
  return { root, hits, rareFiles };
}

function padded(value: number): string {
  return String(Math.floor(value)).padStart(5, '0');
}
