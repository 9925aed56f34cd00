import { RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ServerState, ServerSummary } from '../../../main/contract/control/projects.ts';
import { baseName, counted } from '../../../main/contract/wording.ts';
import { call } from '../../api/call.ts';
import { Action } from '../../components/action.tsx';
import { useSetGrant } from '../../components/effects.tsx';
import { Badge, Problem, type Tone } from '../../components/layout.tsx';
import { CodeBlock, Visible } from '../../components/visible.tsx';

const tones: Partial<Record<ServerState, Tone>> = {
  running: 'good',
  restarting: 'warn',
  blocked: 'warn',
  failed: 'bad',
  invalid: 'bad',
};
const restartable: ServerState[] = ['running', 'restarting', 'failed'];

export function ServerRow({
  connection,
  server,
}: {
  connection: string;
  server: ServerSummary;
}): ReactNode {
  const { name, origin, state, problem, tools, stderr, missingGrant } = server;
  const setGrant = useSetGrant();
  return (
    <details className="server" open={state === 'failed' || state === 'blocked' || undefined}>
      <summary>
        <strong>
          <Visible text={name} />
        </strong>
        <span className="muted">
          {origin === 'user' ? 'yours' : "the project's"}
          {tools.length > 0 && `, ${counted(tools.length, 'tool')}`}
        </span>
        <Badge tone={tones[state]}>{state}</Badge>
      </summary>
      <div className="row-more stack">
        <Problem text={problem} tone={tones[state] ?? 'plain'} />
        {missingGrant && (
          <div className="actions">
            <Action look="primary" run={() => setGrant(missingGrant)}>
              <Visible text={`Allow ${missingGrant.level} in ${baseName(missingGrant.folder)}`} />
            </Action>
          </div>
        )}
        {tools.length > 0 && <CodeBlock label={`The tools of ${name}`} text={tools.join('\n')} />}
        {stderr ? (
          <>
            <h4>Its stderr</h4>
            <CodeBlock label={`The stderr of ${name}`} text={stderr} />
          </>
        ) : (
          <p className="muted">It has written nothing to stderr.</p>
        )}
        {restartable.includes(state) && (
          <div className="actions">
            <Action
              label={`Restart ${name}`}
              run={() => call('restartServer', { connection, name })}
            >
              <RotateCw />
              Restart
            </Action>
          </div>
        )}
      </div>
    </details>
  );
}
