import type { ReactNode } from 'react';
import { call } from '../../api/call.ts';
import { useLive } from '../../api/use-live.ts';
import { Action } from '../../components/action.tsx';
import { Row, Section } from '../../components/layout.tsx';
import { Visible } from '../../components/visible.tsx';

export function ScreenshotGrants(): ReactNode {
  const answered = useLive('listScreenshotAccess', {}).data ?? [];
  if (answered.length === 0) return null;
  return (
    <Section title="Screenshots">
      <div className="card">
        {answered.map(({ client, state }) => {
          const [detail, verb] =
            state === 'granted'
              ? ['May see your screen.', 'Revoke']
              : ['Refused, and cannot ask again.', 'Clear'];
          return (
            <Row key={client} title={<Visible text={client} />} detail={detail}>
              <Action
                label={`${verb} screenshots for ${client}`}
                run={() => call('revokeScreenshots', { client })}
              >
                {verb}
              </Action>
            </Row>
          );
        })}
      </div>
    </Section>
  );
}
