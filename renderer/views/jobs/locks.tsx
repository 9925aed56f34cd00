import { LockKeyhole } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '../../api/call.ts';
import { useLive } from '../../api/use-live.ts';
import { Action } from '../../components/action.tsx';
import { formatTime } from '../../components/format.ts';
import { Badge, Empty, Problem, Row } from '../../components/layout.tsx';
import { Code, Visible } from '../../components/visible.tsx';

export function Locks(): ReactNode {
  const { data: locks, error } = useLive('listLocks', {});
  if (!locks) return <Problem text={error?.message} />;
  if (locks.length === 0) {
    return (
      <Empty Icon={LockKeyhole} title="No lock is held">
        <p>
          Agents take locks so as not to get in each other's way. If one gets stuck, free it here.
        </p>
      </Empty>
    );
  }
  return (
    <div className="card">
      {locks.map(({ id, name, client, pid, note, paths, acquiredAt, waiters }) => (
        <Row
          key={id}
          title={
            <>
              {name}
              {waiters > 0 && <Badge tone="warn">{waiters} waiting</Badge>}
            </>
          }
          detail={
            <>
              <p>
                <Visible
                  text={`Held by ${client} (pid ${pid}) since ${formatTime(acquiredAt)}${note ? `: ${note}` : ''}`}
                />
              </p>
              {paths.length > 0 && <Code text={paths.join(', ')} />}
            </>
          }
        >
          <Action
            label={`Force release ${name}`}
            ask={{
              title: `Force the lock ${name} free?`,
              body: (
                <p>
                  <Visible text={client} /> is not told, and may go on as if it held the lock.
                </p>
              ),
              verb: 'Force release',
            }}
            run={() => call('forceReleaseLock', { name, id })}
          >
            Force release
          </Action>
        </Row>
      ))}
    </div>
  );
}
