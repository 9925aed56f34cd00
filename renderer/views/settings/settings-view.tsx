import type { ReactNode } from 'react';
import { call } from '../../api/call.ts';
import { useLive } from '../../api/use-live.ts';
import { Toggle } from '../../components/action.tsx';
import { Page, Row, Section } from '../../components/layout.tsx';
import { Code, Visible } from '../../components/visible.tsx';
import { Clients } from './clients.tsx';
import { PreferenceFields } from './preference-fields.tsx';

export function SettingsView(): ReactNode {
  const isNew = useLive('listRoots', {}).data?.length === 0;
  return (
    <Page title="Settings">
      {isNew && <Welcome />}
      <Clients />
      <Section title="This computer">
        <div className="card">
          <SwitchRow title="Start at login" name="StartAtLogin" />
          <SwitchRow title="Put deckhand on PATH" name="CommandOnPath" />
        </div>
      </Section>
      <PreferenceFields />
    </Page>
  );
}

function Welcome(): ReactNode {
  return (
    <div className="card request">
      <h2>Welcome aboard</h2>
      <ol className="welcome">
        <li>
          <strong>Connect a client</strong> below, then restart it.
        </li>
        <li>
          <strong>Ask its agent</strong> to work on a project.
        </li>
        <li>
          <strong>Approve the folder</strong> when Deckhand asks. Until you do, agents can touch
          nothing.
        </li>
      </ol>
    </div>
  );
}

function SwitchRow({
  title,
  name,
}: {
  title: string;
  name: 'StartAtLogin' | 'CommandOnPath';
}): ReactNode {
  const { data, error } = useLive(`get${name}`, {});
  const { isOn = false, isAvailable = false, filePath, note = error?.message } = data ?? {};
  const detail = (
    <>
      {filePath && <Code text={filePath} />}
      {note && (
        <p>
          <Visible text={note} />
        </p>
      )}
    </>
  );
  return (
    <Row title={title} detail={detail}>
      <Toggle
        label={title}
        isOn={isOn}
        isDisabled={!isAvailable}
        run={() => call(`set${name}`, { isOn: !isOn })}
      />
    </Row>
  );
}
