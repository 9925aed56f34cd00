import { useId, type ReactNode } from 'react';
import {
  covers,
  levelMeanings,
  levels,
  type GrantLevel,
  type Level,
} from '../../../main/contract/access.ts';
import { useLive } from '../../api/use-live.ts';

interface LevelChoiceProps {
  level: Level;
  onChange: (level: Level) => void;
  /** Only higher levels are offered. */
  above?: GrantLevel;
}

export function LevelChoice({ level, onChange, above = 'none' }: LevelChoiceProps): ReactNode {
  const name = useId();
  const noSandbox = useLive('getSandboxProblem', { test: true }).data;
  const problemOf = (each: Level): string | undefined =>
    (each === 'sandboxed' && noSandbox) || undefined;
  return (
    <div role="radiogroup" aria-label="Level" className="levels">
      {levels
        .filter((each) => !covers(above, each))
        .map((each) => (
          <label key={each}>
            <input
              type="radio"
              name={name}
              checked={each === level}
              disabled={problemOf(each) !== undefined}
              onChange={() => onChange(each)}
            />
            <strong>{each}</strong>
            <span className="muted">{problemOf(each) ?? levelMeanings[each]}</span>
          </label>
        ))}
    </div>
  );
}
