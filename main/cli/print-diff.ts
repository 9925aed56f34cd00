import { visibleText } from '../contract/visible-text.ts';

/** Tabs and line ends are the file's own layout. Any other control character is spelled out. */
export function printDiff(diff: string): void {
  for (const line of diff.replace(/\r?\n$/, '').split(/\r?\n/))
    console.log(line.split('\t').map(visibleText).join('\t'));
}
