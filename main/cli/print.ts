import { visibleText } from '../contract/wording.ts';

/** Names come from agents and from disks, so none may move the terminal's cursor. */
export function print(line: string): void {
  console.log(visibleText(line));
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value));
}

export function printTable(rows: string[][]): void {
  const cells = rows.map((row) => row.map(visibleText));
  const widthOf = (column: number): number =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0);
  const widths = (cells[0] ?? []).map((_, column) => widthOf(column));
  for (const row of cells) {
    console.log(
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    );
  }
}

/** Tabs and line ends are the file's own layout. Any other control character is spelled out. */
export function printDiff(diff: string): void {
  for (const line of diff.replace(/\r?\n$/, '').split(/\r?\n/))
    console.log(line.split('\t').map(visibleText).join('\t'));
}
