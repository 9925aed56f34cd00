import { clipEnd, countNewlines } from '../../platform/strings.ts';

export interface WindowRequest {
  startLine: number;
  /** Characters to skip in the first line. */
  startChar: number;
  maxLines: number;
  maxChars: number;
}

/** Picks a run of lines out of a stream of text, and counts all the lines. */
export class TextWindow {
  readonly #request: WindowRequest;
  #newlines = 0;
  #endsInNewline = true;
  #toSkip: number;
  /** Up to one character more than was asked for, which shows whether more follows. */
  #taken = '';

  constructor(request: WindowRequest) {
    this.#request = request;
    this.#toSkip = request.startChar;
  }

  /** As an editor numbers them: a last line with no newline counts. */
  get lines(): number {
    return this.#newlines + (this.#endsInNewline ? 0 : 1);
  }

  /** Whether further text would change nothing but the count of lines. */
  get isFull(): boolean {
    const { maxChars, startLine, maxLines } = this.#request;
    return this.#taken.length > maxChars || this.#newlines >= startLine + maxLines;
  }

  add(text: string): void {
    if (text === '') return;
    const linesBefore = this.#request.startLine - 1 - this.#newlines;
    const newlines = countNewlines(text);
    this.#newlines += newlines;
    this.#endsInNewline = text.endsWith('\n');
    const room = this.#request.maxChars + 2 - this.#taken.length;
    if (linesBefore > newlines || room <= 0) return;

    const start = this.#skipChars(text, afterNewlines(text, linesBefore));
    this.#taken += text.slice(start, start + room);
  }

  finish(): { text: string; hasMore: boolean } {
    const lines = this.#taken.slice(0, afterNewlines(this.#taken, this.#request.maxLines));
    const text = cutToFit(lines, this.#request.maxChars);
    return { text, hasMore: text.length < this.#taken.length };
  }

  #skipChars(text: string, start: number): number {
    if (this.#toSkip === 0) return start;
    const newline = text.indexOf('\n', start);
    const skipped = Math.min(this.#toSkip, (newline === -1 ? text.length : newline) - start);
    this.#toSkip = newline === -1 ? this.#toSkip - skipped : 0;
    return start + skipped;
  }
}

/** Cuts at the end of a line, unless the first line alone is too long. Never cuts to nothing. */
export function cutToFit(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const wholeLines = text.lastIndexOf('\n', maxChars - 1) + 1;
  return text.slice(0, wholeLines) || clipEnd(text, maxChars) || text.slice(0, 2);
}

/** Where to go on reading after `text`, which began at the given place. */
export function positionAfter(
  text: string,
  line: number,
  char: number,
): { next_line: number; next_char?: number } {
  const newlines = countNewlines(text);
  return newlines > 0
    ? { next_line: line + newlines }
    : { next_line: line, next_char: char + text.length };
}

function afterNewlines(text: string, count: number): number {
  if (count >= text.length) return text.length;
  let position = 0;
  for (let passed = 0; passed < count; passed += 1) {
    position = text.indexOf('\n', position) + 1;
    if (position === 0) return text.length;
  }
  return position;
}
