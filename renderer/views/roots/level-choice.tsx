import { useId, type ReactNode } from 'react';
import { levelMeanings, levels, type Level } from '../../../main/contract/access.ts';
import { useLive } from '../../api/use-live.ts';

export function LevelChoice({
  initial,
  onChange,
}: {
  initial: Level;
  onChange: (level: Level) => void;
}): ReactNode {
  const name = useId();
  const noSandbox = useLive('getSandboxProblem', { test: true }).data;
  const problemOf = (level: Level): string | undefined =>
    (level === 'sandboxed' && noSandbox) || undefined;
  return (
    <div role="radiogroup" aria-label="Level" className="levels">
      {levels.map((level) => (
        <label key={level}>
          <input
            type="radio"
            name={name}
            defaultChecked={level === initial}
            disabled={problemOf(level) !== undefined}
            onChange={() => onChange(level)}
          />
          <strong>{level}</strong>
          <span className="muted">{problemOf(level) ?? levelMeanings[level]}</span>
        </label>
      ))}
    </div>
  );
}
