import { ChevronsUpDown, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { levelMeanings } from '../../../main/contract/access.ts';
import type { ListedRoot } from '../../../main/contract/control/access.ts';
import { call } from '../../api/call.ts';
import { Action, Toggle } from '../../components/action.tsx';
import { baseName } from '../../components/format.ts';
import { Badge, Row } from '../../components/layout.tsx';
import { Code, Visible } from '../../components/visible.tsx';
import { useAskLevel } from './ask-level.tsx';

export function RootRow({ root }: { root: ListedRoot }): ReactNode {
  const { path, level, shared, missing, scopes, clients } = root;
  const name = baseName(path);
  const askLevel = useAskLevel();
  const others = scopes.filter((scope) => scope !== path);

  async function changeLevel(): Promise<void> {
    const chosen = await askLevel(path, level);
    if (chosen) await call('addRoot', { path, level: chosen });
  }
  const revoke = {
    title: `Revoke ${name}?`,
    body: (
      <p>
        Agents lose access to <Code text={path} /> at once, and its commands, jobs and servers are
        ended. Your files stay as they are.
      </p>
    ),
    verb: 'Revoke',
  };

  return (
    <Row
      title={
        <>
          <Visible text={name} />
          {missing && <Badge tone="bad">Missing</Badge>}
          {clients.map((client) => (
            <Badge key={client} tone="good">
              <Visible text={client} />
            </Badge>
          ))}
        </>
      }
      detail={
        <>
          <Code text={path} />
          <p>
            {levelMeanings[level]}.
            {shared
              ? ' Open to every project.'
              : others.length > 0 && <Visible text={` Also open to ${others.join(', ')}.`} />}
          </p>
        </>
      }
    >
      <span className="labelled muted">
        Shared
        <Toggle
          label={`Share ${name} with every project`}
          isOn={shared}
          isDisabled={missing}
          run={() => call('addRoot', { path, level, shared: !shared })}
        />
      </span>
      <Action label={`Level of ${name}: ${level}`} isDisabled={missing} run={changeLevel}>
        <span className="level-name">{level}</span>
        <ChevronsUpDown />
      </Action>
      <Action
        look="quiet"
        label={`Revoke ${name}`}
        ask={revoke}
        run={() => call('removeRoot', { path })}
      >
        <Trash2 />
      </Action>
    </Row>
  );
}
