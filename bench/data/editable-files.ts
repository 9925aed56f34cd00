import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Bench } from '../workload.ts';
import { makeFolder } from './folders.ts';

/** The same replacement, to be made once in each file. */
export interface Edit {
  names: string[];
  from: string;
  to: string;
}

export interface EditableFiles {
  root: string;
  /** The edit to make next. */
  nextEdit(): Edit;
  /** Throws unless that edit, and nothing else, has been made on disk. */
  verify(): void;
}

/** Files that end in a revision line, so that they can be edited over and over. */
export function editableFiles(bench: Bench, files: Array<[string, string]>): EditableFiles {
  let revision = 0;
  const root = makeFolder(
    bench,
    files.map(([name, text]) => [name, `${text}${marker(revision)}\n`]),
  );
  return {
    root,
    nextEdit() {
      revision += 1;
      return {
        names: files.map(([name]) => name),
        from: marker(revision - 1),
        to: marker(revision),
      };
    },
    verify() {
      for (const [name, text] of files) {
        const found = readFileSync(join(root, name), 'utf8');
        assert.ok(found === `${text}${marker(revision)}\n`, `${name} was not edited as asked.`);
      }
    },
  };
}

/** The edit as arguments of `ops_batch`. */
export function asBatch({ names, from, to }: Edit): Record<string, unknown> {
  return {
    idempotency_key: crypto.randomUUID(),
    steps: names.map((path) => ({ op: 'replace_text', path, pattern: from, replacement: to })),
  };
}

function marker(revision: number): string {
  return `export const revision = ${revision};`;
}
