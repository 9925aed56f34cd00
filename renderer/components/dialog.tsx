import { useEffect, useId, useRef, type ReactNode } from 'react';
import { Visible } from './visible.tsx';

export interface Question {
  title: string;
  body: ReactNode;
  /** The label of the button that agrees. Without one, the dialog only informs. */
  verb?: string;
  isHarmless?: boolean;
  /** The label of a second, harmless way on. */
  otherVerb?: string | undefined;
}

/** The browser's own modal dialog, which traps the focus and gives it back. Cancel has it first. */
export function Dialog({
  question,
  onAnswer,
}: {
  question: Question;
  onAnswer: (verb: string | undefined) => void;
}): ReactNode {
  const { title, body, verb, isHarmless, otherVerb } = question;
  const dialog = useRef<HTMLDialogElement>(null);
  const cancel = useRef<HTMLButtonElement>(null);
  const titleId = useId();
  useEffect(() => {
    dialog.current?.showModal();
    cancel.current?.focus();
  }, []);

  // The `close` event comes a frame late, when the user may have pressed the next key already.
  function answer(chosen?: string): void {
    dialog.current?.close();
    onAnswer(chosen);
  }
  const button = (label: string, look: string): ReactNode => (
    <button
      className={`button ${look}`}
      onClick={({ detail: clicks }) => {
        if (clicks < 2) answer(label);
      }}
    >
      {label}
    </button>
  );
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onCancel={() => answer()}>
      <h2 id={titleId}>
        <Visible text={title} />
      </h2>
      <div className="stack">{typeof body === 'string' ? <p>{body}</p> : body}</div>
      <div className="actions">
        <button ref={cancel} className="button" onClick={() => answer()}>
          {verb ? 'Cancel' : 'Close'}
        </button>
        {otherVerb && button(otherVerb, 'primary')}
        {verb && button(verb, isHarmless ? 'primary' : 'danger')}
      </div>
    </dialog>
  );
}
