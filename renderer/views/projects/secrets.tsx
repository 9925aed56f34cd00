import type { ReactNode } from 'react';
import { baseName } from '../../../main/contract/wording.ts';
import { call } from '../../api/call.ts';
import { useLive } from '../../api/use-live.ts';
import { Action } from '../../components/action.tsx';
import { useFeedback } from '../../components/feedback.tsx';
import { Row, Section } from '../../components/layout.tsx';
import { Code, Visible } from '../../components/visible.tsx';

export function Secrets(): ReactNode {
  const secrets = useLive('listSecrets', {}).data ?? [];
  if (secrets.length === 0) return null;
  return (
    <Section title="Secrets" note="Only servers get these. They are never shown again.">
      <div className="card">
        {secrets.map(({ name, project, store }) => (
          <Row
            key={`${project} ${name}`}
            title={<Code text={name} />}
            detail={
              <Visible
                text={`For ${project ? baseName(project) : 'all projects'}, in ${store === 'file' ? 'a file that only you can read' : 'the keychain'}`}
              />
            }
          >
            <SecretForm project={project} name={name} />
            <Action
              label={`Remove the secret ${name}`}
              ask={{
                title: `Remove ${name}?`,
                body: 'The servers that use it stop until you set it again.',
                verb: 'Remove',
              }}
              run={() => call('removeSecret', { project, name })}
            >
              Remove
            </Action>
          </Row>
        ))}
      </div>
    </Section>
  );
}

export function SecretForm({ project, name }: { project: string | null; name: string }): ReactNode {
  const { attempt } = useFeedback();
  return (
    <form
      className="labelled"
      onSubmit={(event) => {
        event.preventDefault();
        const form = event.currentTarget;
        const value = (new FormData(form).get('value') as string).trim();
        void attempt(() => call('setSecret', { project, name, value }).then(() => form.reset()));
      }}
    >
      <input
        name="value"
        type="password"
        required
        autoComplete="off"
        aria-label={`The value of ${name}`}
        placeholder={name}
      />
      <button className="button" aria-label={`Save ${name}`}>
        Save
      </button>
    </form>
  );
}
