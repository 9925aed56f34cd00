import { useEffect, useState, type ReactNode } from 'react';
import {
  stateLabels,
  type ListedEntry,
  type ServerState,
} from '../../../main/contract/control/projects.ts';
import { baseName, counted } from '../../../main/contract/wording.ts';
import { call } from '../../api/call.ts';
import { Action, Toggle } from '../../components/action.tsx';
import { useSetGrant } from '../../components/effects.tsx';
import { useFeedback } from '../../components/feedback.tsx';
import { Badge, Problem, Row, type Tone } from '../../components/layout.tsx';
import { Code, CodeBlock, Visible } from '../../components/visible.tsx';
import { SecretForm } from './secrets.tsx';
import { ServerDetails } from './server-details.tsx';
import { TrustReview } from './trust-review.tsx';

const tones: Partial<Record<ServerState, Tone>> = {
  running: 'good',
  untrusted: 'warn',
  blocked: 'warn',
  needs_sign_in: 'warn',
  needs_secret: 'warn',
  restarting: 'bad',
  failed: 'bad',
  invalid: 'bad',
};
const offForMe = 'Off for me';

interface Props {
  project: string | null;
  entry: ListedEntry;
}

export function ServerRow({ project, entry }: Props): ReactNode {
  const { name, hash, target, trust, status } = entry;
  const { state, problem, stderr, tools, missingGrant, missingSecrets } = status;
  const { choose } = useFeedback();
  const setGrant = useSetGrant();
  const [isReviewing, setIsReviewing] = useState(false);
  const server = { project, name };
  const needsTrust = trust !== 'trusted' && !entry.problem;
  const showsReview = needsTrust && (isReviewing || (state === 'untrusted' && trust !== 'refused'));
  const isDown = state === 'starting' || state === 'restarting' || state === 'failed';

  async function flip(): Promise<void> {
    if (state === 'off')
      return needsTrust ? setIsReviewing(true) : call('switchServer', { ...server, enabled: true });
    const body = project
      ? '"Off for me" leaves the manifest alone. "Off for everyone" edits it, for all who work on the project.'
      : 'This ends the server for every client at once.';
    const verb = await choose({
      title: `Switch ${name} off?`,
      body,
      verb: project ? 'Off for everyone' : 'Switch off',
      otherVerb: project ? offForMe : undefined,
    });
    if (verb)
      await call(verb === offForMe ? 'switchForMe' : 'switchServer', { ...server, enabled: false });
  }

  return (
    <div role="group" aria-label={name}>
      <Row
        title={
          <>
            <Visible text={name} />
            <StateBadge entry={entry} />
            {tools.length > 0 && <span className="muted">{counted(tools.length, 'tool')}</span>}
          </>
        }
        detail={target && !showsReview && <Code text={target} />}
      >
        {needsTrust && !showsReview && (
          <Action label={`Review ${name}`} run={async () => setIsReviewing(true)}>
            Review
          </Action>
        )}
        {state === 'needs_sign_in' && <SignInButton server={server} />}
        {missingGrant && (
          <Action look="primary" run={() => setGrant(missingGrant)}>
            <Visible text={`Allow ${missingGrant.level} in ${baseName(missingGrant.folder)}`} />
          </Action>
        )}
        {isDown && (
          // Not awaited: it may hang again, and the button must stay usable.
          <Action
            label={`Restart ${name}`}
            run={async () => void call('testServer', server).catch(() => undefined)}
          >
            Restart
          </Action>
        )}
        <Toggle label={`${name} is on`} isOn={state !== 'off'} run={flip} />
      </Row>
      <div className="row-more stack">
        {state !== 'untrusted' && (
          <Problem text={entry.problem ?? problem} tone={tones[state] ?? 'bad'} />
        )}
        {isDown && stderr && <CodeBlock label={`The stderr of ${name}`} text={stderr} />}
        {missingSecrets.map((secret) => (
          <SecretForm key={secret} project={project} name={secret} />
        ))}
        {project && showsReview && <TrustReview key={hash} project={project} entry={entry} />}
        <ServerDetails project={project} entry={entry} showsLog={!isDown} />
      </div>
    </div>
  );
}

/** Does not wait for the browser, so that the user can start the sign-in again. */
function SignInButton({ server }: { server: { project: string | null; name: string } }): ReactNode {
  const { attempt } = useFeedback();
  async function signIn(): Promise<void> {
    await call('beginSignIn', { ...server, opensBrowser: true });
    void attempt(() => call('finishSignIn', server));
  }
  return (
    <Action look="primary" label={`Sign in to ${server.name}`} run={signIn}>
      Sign in
    </Action>
  );
}

function StateBadge({ entry: { trust, status } }: Pick<Props, 'entry'>): ReactNode {
  const { state, since, isOffForMe } = status;
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = state === 'starting' ? setInterval(() => setNow(Date.now()), 1000) : undefined;
    return () => clearInterval(timer);
  }, [state]);
  if (state === 'untrusted' && trust === 'refused') return <Badge>Refused</Badge>;
  const label = isOffForMe
    ? offForMe
    : state === 'untrusted' && trust === 'changed'
      ? 'Changed since you trusted it'
      : stateLabels[state];
  const seconds = state === 'starting' && since ? Math.floor((now - since) / 1000) : 0;
  return <Badge tone={tones[state]}>{seconds > 0 ? `${label}, for ${seconds} s` : label}</Badge>;
}
