import { useRef, useState, type ReactNode } from 'react';
import type { Question } from './dialog.tsx';
import { useFeedback } from './feedback.tsx';

interface Task {
  run: () => Promise<unknown>;
  /** Put to the user first. */
  ask?: Question | undefined;
}

interface ActionProps extends Task {
  look?: 'primary' | 'quiet' | undefined;
  /** The accessible name, where the content alone would not tell one row's button from the next. */
  label?: string;
  isDisabled?: boolean;
  /** Ignores presses for now, but keeps the focus. */
  isWaiting?: boolean;
  children: ReactNode;
}

export function Action({
  look,
  label,
  isDisabled,
  isWaiting,
  children,
  ...task
}: ActionProps): ReactNode {
  const { isBusy, start } = useTask(task);
  return (
    <button
      className={`button ${look ?? ''}`}
      aria-label={label}
      title={label}
      aria-busy={isBusy || isWaiting}
      aria-disabled={isWaiting}
      disabled={isDisabled}
      // The second click of a double click may land on a button that has just moved here.
      onClick={({ detail: clicks }) => {
        if (clicks < 2 && !isWaiting) start();
      }}
    >
      {children}
    </button>
  );
}

export function Toggle({
  label,
  isOn,
  isDisabled,
  ...task
}: Task & { label: string; isOn: boolean; isDisabled?: boolean }): ReactNode {
  const { isBusy, start } = useTask(task);
  return (
    <button
      role="switch"
      className="switch"
      aria-label={label}
      aria-checked={isOn}
      aria-busy={isBusy}
      disabled={isDisabled}
      onClick={start}
    />
  );
}

/** A busy control ignores presses but stays enabled, or it would lose the keyboard's focus. */
function useTask({ run, ask: question }: Task): { isBusy: boolean; start: () => void } {
  const { ask, attempt } = useFeedback();
  const [isBusy, setIsBusy] = useState(false);
  // State is only as fresh as the last render, and presses can come faster.
  const isRunning = useRef(false);
  async function start(): Promise<void> {
    if (isRunning.current || (question && !(await ask(question)))) return;
    setIsBusy((isRunning.current = true));
    await attempt(run);
    setIsBusy((isRunning.current = false));
  }
  return { isBusy, start: () => void start() };
}
