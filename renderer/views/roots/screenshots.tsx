import type { ReactNode } from 'react';
import { call } from '../../api/call.ts';
import { useLive } from '../../api/use-live.ts';
import { Action } from '../../components/action.tsx';
import { Row, Section } from '../../components/layout.tsx';
import { Visible } from '../../components/visible.tsx';

export function ScreenshotRequests(): ReactNode {
  const requests = useLive('listScreenshotAccess', {}).data?.filter(
    ({ state }) => state === 'requested',
  );
  return requests?.map(({ client }) => (
    <div
      key={client}
      className="card request"
      role="group"
      aria-label={`Screenshot request from ${client}`}
    >
      <h2>
        <Visible text={client} /> asks to take screenshots
      </h2>
      <p className="muted">It would see every window on every display, whenever it likes.</p>
      <div className="actions">
        <Action run={() => call('refuseScreenshots', { client })}>Refuse</Action>
        <Action look="primary" run={() => call('grantScreenshots', { client })}>
          Allow screenshots
        </Action>
      </div>
    </div>
  ));
}

export function ScreenshotGrants(): ReactNode {
  const answered =
    useLive('listScreenshotAccess', {}).data?.filter(({ state }) => state !== 'requested') ?? [];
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
