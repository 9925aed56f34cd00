import { X } from 'lucide-react';
import { createContext, use, useMemo, useState, type ReactNode } from 'react';
import { Dialog, type Question } from './dialog.tsx';
import { Visible } from './visible.tsx';

interface Feedback {
  /** Resolves to whether the user agreed. */
  ask: (question: Question) => Promise<boolean>;
  /** Resolves to the label of the button that was pressed, unless it was Cancel. */
  choose: (question: Question) => Promise<string | undefined>;
  /** Runs what the user asked for, and shows why if it fails. */
  attempt: (work: () => Promise<unknown>) => Promise<void>;
}

const FeedbackContext = createContext<Feedback | undefined>(undefined);

export function useFeedback(): Feedback {
  const feedback = use(FeedbackContext);
  if (!feedback) throw new Error('useFeedback needs a FeedbackProvider above it.');
  return feedback;
}

export function FeedbackProvider({ children }: { children: ReactNode }): ReactNode {
  const [open, setOpen] = useState<{
    question: Question;
    resolve: (verb: string | undefined) => void;
  }>();
  const [problem, setProblem] = useState<string>();
  const feedback = useMemo<Feedback>(() => {
    const choose: Feedback['choose'] = (question) =>
      new Promise((resolve) => setOpen({ question, resolve }));
    return {
      choose,
      ask: async (question) => (await choose(question)) !== undefined,
      async attempt(work) {
        setProblem(undefined);
        await work().catch((error: Error) => setProblem(error.message));
      },
    };
  }, []);

  function answer(verb: string | undefined): void {
    setOpen(undefined);
    open?.resolve(verb);
  }
  return (
    <FeedbackContext value={feedback}>
      {children}
      {open && <Dialog key={open.question.title} question={open.question} onAnswer={answer} />}
      {problem && (
        <div role="alert" className="toast">
          <p>
            <Visible text={problem} isMultiline />
          </p>
          <button
            className="button quiet"
            aria-label="Dismiss"
            onClick={() => setProblem(undefined)}
          >
            <X />
          </button>
        </div>
      )}
    </FeedbackContext>
  );
}
