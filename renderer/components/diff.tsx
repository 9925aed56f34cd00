import { useState, type ReactNode } from 'react';
import { counted } from '../../main/contract/wording.ts';
import { visibleLines } from './visible.tsx';

const linesAtATime = 3000;
const charsAtATime = 2000;
const kinds: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk', ' ': 'same' };

/** Shows a unified diff of one file, with the new file's line numbers. */
export function Diff({ text, label }: { text: string; label: string }): ReactNode {
  const [shown, setShown] = useState(linesAtATime);
  const lines = text
    .replace(/^--- .*\n\+\+\+ .*\n/m, '')
    .replace(/\r?\n$/, '')
    .split(/\r?\n/);
  let next = 0;
  const rows = lines.slice(0, shown).map((line, index) => {
    const kind = kinds[line.charAt(0)] ?? 'hunk';
    next = Number(/^@@ \S+ \+(\d+)/.exec(line)?.[1] ?? next);
    const number = kind === 'added' || kind === 'same' ? next++ : undefined;
    return (
      <div key={index} className={kind} data-line={number}>
        {line.length > charsAtATime ? <LongLine line={line} /> : <span>{visibleLines(line)}</span>}
      </div>
    );
  });
  return (
    <div className="diff" role="group" aria-label={label} tabIndex={0}>
      {rows}
      {lines.length > shown && (
        <div className="hunk">
          <span>
            <More
              left={counted(lines.length - shown, 'line')}
              onClick={() => setShown(shown * 2)}
            />
          </span>
        </div>
      )}
    </div>
  );
}

function LongLine({ line }: { line: string }): ReactNode {
  const [shown, setShown] = useState(charsAtATime);
  return (
    <span>
      {visibleLines(line.slice(0, shown))}
      {line.length > shown && (
        <More
          left={counted(line.length - shown, 'character')}
          onClick={() => setShown(shown * 10)}
        />
      )}
    </span>
  );
}

export function More({ left, onClick }: { left: string; onClick: () => void }): ReactNode {
  return (
    <button className="link" onClick={onClick}>
      Show more ({left} left)
    </button>
  );
}
