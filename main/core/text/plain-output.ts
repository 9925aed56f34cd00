import { stripVTControlCharacters } from 'node:util';

/* oxlint-disable no-control-regex -- these are what it looks for */
const hasControls = /\u001B|\u0008|\r(?!\n)/;
/** A line's end; back to its start; up some lines; a backspace. */
const movement = /(\r*\n)|(\r|\u001B\[[01]?G)|\u001B\[(\d*)[AF]|(\u0008)/g;

/** Output as it would be left on a terminal: no colours, and only the last frame of what was redrawn. */
export function plainOutput(raw: string): string {
  if (!hasControls.test(raw)) return raw;
  const lines: string[] = [];
  let [line, isRewound, from] = ['', false, 0];
  const write = (to: number): void => {
    const text = stripVTControlCharacters(raw.slice(from, to));
    if (text !== '') [line, isRewound] = [isRewound ? text : line + text, false];
  };
  for (const { 0: code, 1: lineEnd, 2: rewind, 3: rows, index } of raw.matchAll(movement)) {
    write(index);
    from = index + code.length;
    if (lineEnd) {
      lines.push(line + lineEnd.slice(-2));
      [line, isRewound] = ['', false];
    } else if (rewind) isRewound = true;
    else if (rows === undefined) line = line.slice(0, -1);
    else [line, lines.length] = ['', Math.max(0, lines.length - (Number(rows) || 1))];
  }
  write(raw.length);
  return lines.join('') + line;
}
