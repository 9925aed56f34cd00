import { useState, type ReactNode } from 'react';
import type { ListedEntry } from '../../../main/contract/control/projects.ts';
import { call } from '../../api/call.ts';
import { Action, Toggle } from '../../components/action.tsx';
import { Code, CodeBlock } from '../../components/visible.tsx';

export function ServerDetails(props: {
  project: string | null;
  entry: ListedEntry;
  showsLog: boolean;
}): ReactNode {
  const { project, entry, showsLog } = props;
  const { name, trust, status } = entry;
  const server = { project, name };
  const [isOpen, setIsOpen] = useState(false);
  const [works, setWorks] = useState(false);
  const testVerb = status.state === 'running' ? 'Restart' : 'Test';
  const removal = {
    title: `Remove ${name}?`,
    body: 'Its entry leaves the manifest. Its trust, its sign-in and the secrets that only it uses go too.',
    verb: 'Remove',
  };
  async function test(): Promise<void> {
    setWorks(false);
    const { problem } = await call('testServer', server);
    if (problem) throw new Error(problem);
    setWorks(true);
  }
  return (
    <details onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>Tools and more</summary>
      {isOpen && (
        <div className="stack server-details">
          {status.tools.map(({ name: tool, isOn }) => (
            <div key={tool} className="labelled">
              <Toggle
                label={`${tool} is on`}
                isOn={isOn}
                run={() => call('switchForMe', { ...server, tool, enabled: !isOn })}
              />
              <Code text={tool} />
            </div>
          ))}
          {showsLog && status.stderr && (
            <CodeBlock label={`The stderr of ${name}`} text={status.stderr} />
          )}
          <div className="actions">
            <span role="status" className="muted">
              {works && 'It works.'}
            </span>
            {trust === 'trusted' && status.state !== 'off' && (
              <Action label={`${testVerb} ${name}`} run={test}>
                {testVerb}
              </Action>
            )}
            {status.isSignedIn && (
              <Action label={`Sign out of ${name}`} run={() => call('signOut', server)}>
                Sign out
              </Action>
            )}
            {project && (trust === 'trusted' || trust === 'refused') && (
              <Action
                label={`Ask again about ${name}`}
                run={() => call('untrustServer', { project, name })}
              >
                Ask again
              </Action>
            )}
            <Action label={`Remove ${name}`} ask={removal} run={() => call('removeServer', server)}>
              Remove
            </Action>
          </div>
        </div>
      )}
    </details>
  );
}
