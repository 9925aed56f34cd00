import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { isFolder, lineage } from '../access/paths.ts';
import { errorCode, toFailure } from '../failure.ts';
import type { Rule } from './rule.ts';

export interface Held {
  /** Each has a place that exists. */
  rules: Rule[];
  release: () => void;
}

/**
 * Linux can mount only over what exists, so a missing protected path gets a stand-in for as long
 * as a sandbox needs it: an empty folder, which git does not see. Removing one would lift its mount
 * in every sandbox, so they are counted, and noted in a file for the next host.
 */
export class StandIns {
  readonly #file: string;
  readonly #made = new Map<string, { rule: Rule; users: number }>();
  readonly #noted = new Set<string>();

  constructor(file: string) {
    this.#file = file;
  }

  /** Takes over what earlier hosts left, and returns the function that lets it go. */
  inherit(): () => void {
    if (!existsSync(this.#file)) return () => undefined;
    const lines = readFileSync(this.#file, 'utf8').match(/^\{.*\}$/gm) ?? [];
    const left = lines.flatMap(parseRule);
    for (const rule of left) this.#made.set(rule.place, { rule, users: 1 });
    const places = [...this.#made.keys()];
    return () => this.#release(places);
  }

  hold(wanted: Rule[]): Held {
    const places: string[] = [];
    const release = (): void => this.#release(places.splice(0));
    try {
      const rules = wanted.map(atFirstGap).filter((rule) => {
        if (!existsSync(rule.place) && !this.#make(rule)) return false;
        const made = this.#made.get(rule.place);
        if (!made) return true;
        made.users += 1;
        places.push(rule.place);
        return true;
      });
      return { rules, release };
    } catch (error) {
      release();
      throw error;
    }
  }

  /** False if a command could not make it either. */
  #make(rule: Rule): boolean {
    const { place, standIn, mode } = rule;
    if (mode !== 'read') return false;
    try {
      if (!this.#noted.has(place)) appendFileSync(this.#file, `${JSON.stringify(rule)}\n`);
      this.#noted.add(place);
      if (standIn === undefined) mkdirSync(place);
      else writeFileSync(place, standIn, { flag: 'wx' });
    } catch (error) {
      const code = errorCode(error);
      const isForeign = statSync(path.dirname(place)).uid !== process.getuid?.();
      if (code === 'EROFS' || (code === 'EACCES' && isForeign)) return false;
      if (code !== 'EEXIST') throw toFailure(error, place);
      return true;
    }
    this.#made.set(place, { rule, users: this.#made.get(place)?.users ?? 0 });
    return true;
  }

  #release(places: string[]): void {
    for (const place of places) {
      const made = this.#made.get(place);
      if (!made || (made.users -= 1) > 0) continue;
      this.#made.delete(place);
      removeIfUntouched(made.rule);
    }
    if (this.#made.size > 0) return;
    this.#noted.clear();
    rmSync(this.#file, { force: true });
  }
}

/** Closing the first missing folder on the way, or the file that is in the way, closes the rest. */
function atFirstGap(rule: Rule): Rule {
  if (rule.mode !== 'read' || isFolder(path.dirname(rule.place))) return rule;
  const gap = lineage(rule.place).find((each) => isFolder(path.dirname(each)));
  return { place: gap ?? rule.place, mode: 'read' };
}

function removeIfUntouched({ place, standIn }: Rule): void {
  try {
    if (standIn === undefined) rmdirSync(place);
    else if (readFileSync(place, 'utf8') === standIn) rmSync(place);
  } catch {
    // The person has removed it, or has put something in it.
  }
}

/** A full disk may have cut a line short. */
function parseRule(line: string): Rule[] {
  try {
    return [JSON.parse(line) as Rule];
  } catch {
    return [];
  }
}
