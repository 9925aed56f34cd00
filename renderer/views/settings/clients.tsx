import type { ReactNode } from 'react';
import type { ClientSummary } from '../../../main/contract/control/setup.ts';
import { call } from '../../api/call.ts';
import { useLive } from '../../api/use-live.ts';
import { Action } from '../../components/action.tsx';
import { Diff } from '../../components/diff.tsx';
import { useFeedback } from '../../components/feedback.tsx';
import { Badge, Problem, Row, Section } from '../../components/layout.tsx';
import { Code, CodeBlock } from '../../components/visible.tsx';

const verbs = {
  not_connected: 'Connect',
  connected: 'Disconnect',
  off: 'Switch on',
  outdated: 'Update',
};

export function Clients(): ReactNode {
  const { data: clients, error } = useLive('listClients', {});
  const { ask } = useFeedback();
  const rowsOf = (isInstalled: boolean): ReactNode[] =>
    (clients ?? [])
      .filter((each) => each.isInstalled === isInstalled)
      .map((each) => <ClientRow key={each.id} client={each} />);
  const [found, others] = [rowsOf(true), rowsOf(false)];

  async function showSnippet(): Promise<void> {
    const text = await call('getClientSnippet', {});
    const body = (
      <>
        <p>Add this to the client's MCP configuration.</p>
        <CodeBlock label="The configuration" text={text} />
      </>
    );
    if (await ask({ title: 'Connect any other client', body, verb: 'Copy', isHarmless: true }))
      await call('copyText', { text });
  }

  return (
    <Section
      title="Clients"
      tools={
        <Action look="quiet" run={showSnippet}>
          Another client…
        </Action>
      }
    >
      <Problem text={error?.message} />
      {clients && found.length === 0 && (
        <p className="muted">
          No client was found on this computer. Install one, or connect one ahead of time.
        </p>
      )}
      {found.length > 0 && <div className="card">{found}</div>}
      {others.length > 0 && (
        <details>
          <summary>{others.length} not found on this computer</summary>
          <div className="card">{others}</div>
        </details>
      )}
    </Section>
  );
}

function ClientRow({
  client: { id: client, name, file, state, problem },
}: {
  client: ClientSummary;
}): ReactNode {
  const { ask } = useFeedback();
  const verb = state === 'unreadable' ? undefined : verbs[state];

  async function edit(): Promise<void> {
    const action = state === 'connected' ? 'disconnect' : 'connect';
    const { diff, token } = await call('previewClient', { client, action });
    const body = (
      <>
        <p>
          Deckhand will make this edit to <Code text={file} />. Restart {name} afterwards.
        </p>
        <Diff label="The edit" text={diff} />
      </>
    );
    if (await ask({ title: `${verb} ${name}?`, body, verb, isHarmless: true }))
      await call(`${action}Client`, { client, token });
  }

  return (
    <div>
      <Row
        title={
          <>
            {name}
            {state === 'connected' && <Badge tone="good">Connected</Badge>}
            {state === 'off' && <Badge>Off</Badge>}
          </>
        }
        detail={<Code text={file} />}
      >
        {verb && (
          <Action label={`${verb} ${name}`} run={edit}>
            {verb}
          </Action>
        )}
      </Row>
      {problem && (
        <div className="row-more">
          <Problem text={problem} tone={verb ? 'warn' : 'bad'} />
        </div>
      )}
    </div>
  );
}
