import { useEffect, useRef, useState, type ReactNode } from 'react';
import type { JobSummary } from '../../../main/contract/control/jobs.ts';
import { Problem } from '../../components/layout.tsx';
import { attachTerminal } from './attach-terminal.ts';

export function JobTerminal({ job: { id, pty, running } }: { job: JobSummary }): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  const [problem, setProblem] = useState<string>();
  useEffect(() => {
    const shown = new AbortController();
    if (element.current)
      attachTerminal(element.current, { id, pty }, shown.signal, (error) =>
        setProblem(error.message),
      );
    return () => shown.abort();
  }, [id, pty]);

  return (
    <>
      <div className="terminal-frame">
        <div ref={element} />
      </div>
      <Problem text={problem} />
      {running && pty && (
        <p className="muted">What you type goes to the job. Shift+Tab leaves the terminal.</p>
      )}
    </>
  );
}
