import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ListedRoot } from '../../../main/contract/control/access.ts';
import { describeHost } from '../../../main/contract/control/network.ts';
import { baseName, visibleText } from '../../../main/contract/wording.ts';
import { call } from '../../api/call.ts';
import { useLive } from '../../api/use-live.ts';
import { Action } from '../../components/action.tsx';
import { useFeedback } from '../../components/feedback.tsx';
import { Badge, Section } from '../../components/layout.tsx';
import { Code, Visible } from '../../components/visible.tsx';

export function AllowedHosts({ roots }: { roots: ListedRoot[] }): ReactNode {
  const rules = useLive('listNetworkRules', {}).data ?? [];
  const sandboxed = roots.filter(({ grants }) => grants.some(({ level }) => level === 'sandboxed'));
  if (rules.length + sandboxed.length === 0) return null;
  return (
    <Section title="Hosts" note="Sandboxed commands reach only these, and ask for any other.">
      <div className="card">
        {rules.map(({ host, scope, isAllowed }) => (
          <div key={`${scope} ${host}`} className="row grant">
            <span className="row-text" title={scope ?? undefined}>
              <Code text={describeHost(host)} /> {!isAllowed && <Badge tone="warn">Refused</Badge>}
              <span className="muted">
                {' · '}
                <Visible text={scope ? baseName(scope) : 'all projects'} />
              </span>
            </span>
            <Action label={`Remove ${host}`} run={() => call('removeNetworkRule', { host, scope })}>
              Remove
            </Action>
          </div>
        ))}
        <NewHost folders={sandboxed.map(({ path }) => path)} />
      </div>
    </Section>
  );
}

function NewHost({ folders }: { folders: string[] }): ReactNode {
  const { attempt } = useFeedback();
  return (
    <form
      className="row"
      onSubmit={(event) => {
        event.preventDefault();
        void attempt(() => allowFrom(event.currentTarget));
      }}
    >
      <input
        name="host"
        type="text"
        required
        aria-label="A host to allow"
        placeholder="example.com or localhost:5432"
      />
      <select name="scope" aria-label="For" className="row-text">
        {folders.map((folder) => (
          <option key={folder} value={folder}>
            {visibleText(baseName(folder))}
          </option>
        ))}
        <option value="">All projects</option>
      </select>
      <button className="button">
        <Plus />
        Allow host
      </button>
    </form>
  );
}

async function allowFrom(form: HTMLFormElement): Promise<void> {
  const { host, scope } = Object.fromEntries(new FormData(form)) as { host: string; scope: string };
  await call('allowHost', { host, scope: scope || null });
  form.reset();
}
