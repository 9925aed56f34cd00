import { readFileSync } from 'node:fs';

/** For Deckhand's own small files. Undefined if one is not there yet, or a power cut has emptied it. */
export function readJsonIfWhole(file: string): unknown {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    return undefined;
  }
}
