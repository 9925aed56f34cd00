import { type ReactNode, useId } from 'react';
import { type Level, levelMeanings, levels } from '../../../main/contract/access.ts';

export function LevelChoice({
  initial,
  onChange,
}: {
  initial: Level;
  onChange: (level: Level) => void;
}): ReactNode {
  const name = useId();
  return (
    <div role="radiogroup" aria-label="Level" className="levels">
      {levels.map((level) => (
        <label key={level}>
          <input
            type="radio"
            name={name}
            defaultChecked={level === initial}
            onChange={() => onChange(level)}
          />
          <strong>{level}</strong>
          <span className="muted">{levelMeanings[level]}</span>
        </label>
      ))}
    </div>
  );
}
