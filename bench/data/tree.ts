import assert from 'node:assert/strict';
import { execaSync } from 'execa';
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

const FILES = 30_000;
const FILE_SIZE = 2048;
const HIT_EVERY = 300;
const RARE_EVERY = 1500;

const trees = new Map<string, Tree>();

/** 30,000 files in 1,000 folders, made once in a run. Workloads must leave it as it is. */
export function largeTree(bench: Bench): Tree {
  const tree = trees.get(bench.scratch) ?? makeTree(bench);
  trees.set(bench.scratch, tree);
  return tree;
}

/** Throws unless what `pattern` finds in a free-form reply is exactly `expected`, in any order. */
export function assertMentions(reply: string, pattern: RegExp, expected: string[]): void {
  assert.deepEqual(new Set(reply.match(pattern)), new Set(expected));
}

function makeTree(bench: Bench): Tree {
  const hits: Tree['hits'] = [];
  const rareFiles: string[] = [];
  const files = Array.from({ length: FILES }, (_, index): [string, string] => {
    const rare = index % RARE_EVERY === 0;
    const folder = `package-${padded(index / 600)}/module-${padded(index / 30)}`;
    const path = `${folder}/file-${padded(index)}${rare ? '.config' : ''}.ts`;
    if (rare) rareFiles.push(path);

    const text = sourceText(path, FILE_SIZE);
    const term = index % HIT_EVERY === 0 && TERMS[hits.length % TERMS.length];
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
