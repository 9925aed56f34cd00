import { useState, type ReactNode } from 'react';
import { describeGrantee, type Grantee } from '../../../main/contract/access.ts';
import { baseName, visibleText } from '../../../main/contract/wording.ts';
import { call, type Input } from '../../api/call.ts';
import { useLive } from '../../api/use-live.ts';
import { Effects, useSetGrant } from '../../components/effects.tsx';
import { useFeedback } from '../../components/feedback.tsx';
import { Problem } from '../../components/layout.tsx';
import { LevelChoice } from './level-choice.tsx';

type GrantInput = Input<'setGrant'>;

/** Returns a function that has the user finish a grant, and sets it. `asksWho`: for a new one. */
export function useEditGrant(): (initial: GrantInput, asksWho: boolean) => Promise<void> {
  const { ask } = useFeedback();
  const setGrant = useSetGrant();
  return async (initial, asksWho) => {
    let chosen = initial;
    const body = <GrantForm initial={initial} asksWho={asksWho} onChange={(it) => (chosen = it)} />;
    const title = `Who may do what in ${baseName(initial.folder)}?`;
    if (await ask({ title, body, verb: 'Save', isHarmless: true })) await setGrant(chosen);
  };
}

function GrantForm(props: {
  initial: GrantInput;
  asksWho: boolean;
  onChange: (grant: GrantInput) => void;
}): ReactNode {
  const [grant, setGrant] = useState(props.initial);
  const { data: preview, error } = useLive('previewGrant', grant);
  function change(part: Partial<GrantInput>): void {
    setGrant({ ...grant, ...part });
    props.onChange({ ...grant, ...part });
  }
  return (
    <>
      {props.asksWho && (
        <GranteeChoice
          folder={grant.folder}
          grantee={grant.grantee}
          onChange={(grantee) => change({ grantee })}
        />
      )}
      <LevelChoice level={grant.level} onChange={(level) => change({ level })} />
      <div className="stack grant-effects">
        <Problem text={error?.message} />
        {preview && <Effects preview={{ ...preview, warnings: [] }} />}
      </div>
    </>
  );
}

function GranteeChoice(props: {
  folder: string;
  grantee: Grantee;
  onChange: (grantee: Grantee) => void;
}): ReactNode {
  const { folder, grantee, onChange } = props;
  const connections = useLive('status', {}).data?.connections ?? [];
  const roots = useLive('listRoots', {}).data ?? [];
  const projects = [
    ...connections.flatMap((it) => it.project ?? []),
    ...roots.map((it) => it.path),
  ];
  const clients = connections.filter(({ project }) => !project).map(({ client }) => client);
  const known: Grantee[] = [
    { kind: 'own' },
    ...projects.filter((it) => it !== folder).map((name) => ({ kind: 'project', name }) as const),
    ...clients.map((name) => ({ kind: 'client', name }) as const),
    grantee,
    { kind: 'everyone' },
  ];
  const options = new Map(known.map((each) => [JSON.stringify(each), each]));

  async function choose(key: string): Promise<void> {
    const option = options.get(key);
    if (option) return onChange(option);
    const name = await call('pickFolder', { title: 'Pick the project to let in' });
    if (name) onChange({ kind: 'project', name });
  }

  return (
    <label className="field">
      For
      <select value={JSON.stringify(grantee)} onChange={({ target }) => void choose(target.value)}>
        {Array.from(options, ([key, each]) => (
          <option key={key} value={key}>
            {each.kind === 'own'
              ? "Its own project's agents"
              : visibleText(describeGrantee({ name: '', ...each }))}
          </option>
        ))}
        <option value="other">Another project…</option>
      </select>
    </label>
  );
}
