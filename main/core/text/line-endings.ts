import { TimeSlice } from '../../platform/async.ts';
import { countNewlines } from '../../platform/strings.ts';
import { mebibyte } from '../../platform/units.ts';

export type LineEnding = 'lf' | 'crlf';

/** New content gets the endings that most lines of the file have, unless it spells out a CR. */
export function withLineEndings(content: string, existing: string, chosen?: LineEnding): string {
  if (chosen) return content.replaceAll(/\r?\n/g, chosen === 'lf' ? '\n' : '\r\n');
  const isCrlf = 2 * (existing.split('\r\n').length - 1) > countNewlines(existing);
  return isCrlf && !content.includes('\r\n') ? content.replaceAll('\n', '\r\n') : content;
}

/**
 * Lets text given with LF be found in, and put into, a file with CRLF or mixed endings.
 * It walks the text once, so its methods must be called with rising positions.
 */
export class LineEndings {
  readonly #text: string;
  readonly #isNeeded: boolean;
  #nextPair: number;
  #pairsPassed = 0;
  #lineEnd = -1;
  #ending = '\n';

  /** A regex can match a line break without having one in it. */
  constructor(text: string, pattern: string, isRegex = false) {
    this.#text = text;
    // A pattern that spells out a carriage return means its line endings exactly.
    this.#isNeeded = !(isRegex ? /\r|\\r(?!\?)/ : /\r/).test(pattern) && text.includes('\r\n');
    const isSearchedWithLf = this.#isNeeded && (isRegex || pattern.includes('\n'));
    this.#nextPair = isSearchedWithLf ? text.indexOf('\r\n') : -1;
  }

  /** The text in which to look for the pattern. Ask for it first. */
  async searchable(): Promise<string> {
    const text = this.#text;
    if (this.#nextPair === -1) return text;
    const timeSlice = new TimeSlice();
    const pieces: string[] = [];
    for (let start = 0, end; start < text.length; start = end) {
      end = text.indexOf('\n', start + mebibyte) + 1 || text.length;
      pieces.push(text.slice(start, end).split('\r\n').join('\n'));
      await timeSlice.yieldIfDue();
    }
    return pieces.join('');
  }

  positionInText(searchablePosition: number): number {
    while (this.#nextPair !== -1 && this.#nextPair < searchablePosition + this.#pairsPassed) {
      this.#pairsPassed += 1;
      this.#nextPair = this.#text.indexOf('\r\n', this.#nextPair + 2);
    }
    return searchablePosition + this.#pairsPassed;
  }

  /** Gives `replacement` the endings of the span that it replaces, then those of its line. */
  adapt(replacement: string, start: number, end: number): string {
    if (!this.#isNeeded || !replacement.includes('\n')) return replacement;
    const replaced = this.#text.slice(start, end).match(/\r?\n/g) ?? [];
    const usual = replaced.at(-1) ?? this.#endingOfLineAt(end);
    let index = 0;
    return replacement.replaceAll(/\r?\n/g, () => replaced[index++] ?? usual);
  }

  #endingOfLineAt(position: number): string {
    if (position <= this.#lineEnd) return this.#ending;
    const next = this.#text.indexOf('\n', position);
    const newline = next === -1 ? this.#text.lastIndexOf('\n') : next;
    this.#lineEnd = next === -1 ? Infinity : next;
    return (this.#ending = this.#text[newline - 1] === '\r' ? '\r\n' : '\n');
  }
}
