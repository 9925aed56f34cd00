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
import { errorCode, toFailure } from '../../../platform/errors.ts';
import { isFolder, pathAndParents } from '../../../platform/paths.ts';
import type { Rule } from './rule.ts';

export interface HeldStandIns {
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
    for (const rule of left) this.#made.set(rule.filePath, { rule, users: 1 });
    const filePaths = [...this.#made.keys()];
    return () => this.#release(filePaths);
  }

  hold(wanted: Rule[]): HeldStandIns {
    const filePaths: string[] = [];
    const release = (): void => this.#release(filePaths.splice(0));
    try {
      const rules = wanted.map(atFirstGap).filter((rule) => {
        if (!existsSync(rule.filePath) && !this.#make(rule)) return false;
        const made = this.#made.get(rule.filePath);
        if (!made) return true;
        made.users += 1;
        filePaths.push(rule.filePath);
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
    const { filePath, standIn, mode } = rule;
    if (mode !== 'read') return false;
    try {
      if (!this.#noted.has(filePath))
        appendFileSync(this.#file, `${JSON.stringify({ place: filePath, mode, standIn })}\n`);
      this.#noted.add(filePath);
      if (standIn === undefined) mkdirSync(filePath);
      else writeFileSync(filePath, standIn, { flag: 'wx' });
    } catch (error) {
      const code = errorCode(error);
      const isForeign = statSync(path.dirname(filePath)).uid !== process.getuid?.();
      if (code === 'EROFS' || (code === 'EACCES' && isForeign)) return false;
      if (code !== 'EEXIST') throw toFailure(error, filePath);
      return true;
    }
    this.#made.set(filePath, { rule, users: this.#made.get(filePath)?.users ?? 0 });
    return true;
  }

  #release(filePaths: string[]): void {
    for (const filePath of filePaths) {
      const made = this.#made.get(filePath);
      if (!made || (made.users -= 1) > 0) continue;
      this.#made.delete(filePath);
      removeIfUntouched(made.rule);
    }
    if (this.#made.size > 0) return;
    this.#noted.clear();
    rmSync(this.#file, { force: true });
  }
}

/** Closing the first missing folder on the way, or the file that is in the way, closes the rest. */
function atFirstGap(rule: Rule): Rule {
  if (rule.mode !== 'read' || isFolder(path.dirname(rule.filePath))) return rule;
  const gap = pathAndParents(rule.filePath).find((each) => isFolder(path.dirname(each)));
  return { filePath: gap ?? rule.filePath, mode: 'read' };
}

function removeIfUntouched({ filePath, standIn }: Rule): void {
  try {
    if (standIn === undefined) rmdirSync(filePath);
    else if (readFileSync(filePath, 'utf8') === standIn) rmSync(filePath);
  } catch {
    // The person has removed it, or has put something in it.
  }
}

/** A full disk may have cut a line short. */
function parseRule(line: string): Rule[] {
  try {
    const { place, ...rest } = JSON.parse(line) as Omit<Rule, 'filePath'> & { place: string };
    return [{ ...rest, filePath: place }];
  } catch {
    return [];
  }
}
