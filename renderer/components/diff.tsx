import type { ReactNode } from 'react';
import { visibleLines } from './visible.tsx';

const maxLines = 3000;
const maxLineChars = 2000;
const kinds: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk', ' ': 'same' };

/** Shows a unified diff of one file, with the new file's line numbers. */
export function Diff({ text, label }: { text: string; label: string }): ReactNode {
  const lines = text
    .replace(/^--- .*\n\+\+\+ .*\n/, '')
    .replace(/\r?\n$/, '')
    .split(/\r?\n/);
  let next = 0;
  const rows = lines.slice(0, maxLines).map((line, index) => {
    const kind = kinds[line.charAt(0)] ?? 'hunk';
    next = Number(/^@@ \S+ \+(\d+)/.exec(line)?.[1] ?? next);
    const number = kind === 'added' || kind === 'same' ? next++ : undefined;
    const more =
      line.length > maxLineChars ? ` … ${line.length - maxLineChars} more characters` : '';
    return (
      <div key={index} className={kind} data-line={number}>
        <span>{visibleLines(line.slice(0, maxLineChars)) + more}</span>
      </div>
    );
  });
  return (
    <div className="diff" role="group" aria-label={label} tabIndex={0}>
      {rows}
      {lines.length > maxLines && (
        <div className="hunk">
          <span>… {lines.length - maxLines} more lines</span>
        </div>
      )}
    </div>
  );
}
