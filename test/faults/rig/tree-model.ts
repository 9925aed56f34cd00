import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { sha256 } from '../../support/files.ts';
import { replace, write } from '../../support/steps.ts';
import { range } from './run.ts';

const folder = null;
const ledgers = range(6).map((index) => `ledger-${index}`);

/** A tree is an object from each path to its text, or to null for a folder. */
export const firstFiles = {
  ...Object.fromEntries(ledgers.map((name) => [name, 'END'])),
  shape: '',
};

export function readTree(root) {
  const entries = readdirSync(root, { recursive: true, withFileTypes: true }).map((entry) => {
    const place = path.join(entry.parentPath, entry.name);
    return [path.relative(root, place), entry.isDirectory() ? folder : readFileSync(place, 'utf8')];
  });
  return Object.fromEntries(entries);
}

/** A batch of every kind of change, and the tree that it must leave. Run twice, it would show. */
export function randomBatch(before, name, { below, pick }) {
  const after = { ...before };
  const steps = [];
  const put = (file, text) => {
    for (let above = file; (above = path.dirname(above)) !== '.';) after[above] = folder;
    after[file] = text;
  };
  const remove = (file) => {
    const expected = after[file] === folder ? {} : { expected_sha256: sha256(after[file]) };
    steps.push({ op: 'delete', path: file, ...expected });
    delete after[file];
  };
  const create = (file, text) => {
    steps.push(write(file, text));
    put(file, text);
  };
  const made = () => Object.keys(after).filter((file) => file.endsWith('.txt'));

  for (const ledger of ledgers.slice(below(5))) {
    steps.push(replace(ledger, 'END', `${name}\nEND`));
    after[ledger] = after[ledger].replace('END', `${name}\nEND`);
  }
  // Some are large enough to be written in the thread pool.
  create(`${name}/deep/new.txt`, name.padEnd(pick([0, 100, 5000, 300_000]), '.'));
  if (below(2) === 0) {
    const [from, to] = [pick(made()), `${name}/moved.txt`];
    steps.push({ op: 'move', path: from, to });
    put(to, after[from]);
    delete after[from];
  }
  while (made().length > 4) remove(pick(made()));
  for (const each of Object.keys(after).toSorted().toReversed()) {
    const isEmpty = !Object.keys(after).some((other) => other.startsWith(`${each}/`));
    if (after[each] === folder && isEmpty && each !== '.git') remove(each);
  }
  if (below(2) === 0) {
    const wasFolder = after.shape === folder;
    if (wasFolder) remove('shape/inner');
    remove('shape');
    create(wasFolder ? 'shape' : 'shape/inner', name);
  }
  return { steps, after };
}
