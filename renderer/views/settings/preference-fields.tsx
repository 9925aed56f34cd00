import type { ReactNode } from 'react';
import type { Preferences } from '../../../main/contract/preferences.ts';
import { call } from '../../api/call.ts';
import { useLive } from '../../api/use-live.ts';
import { useFeedback } from '../../components/feedback.tsx';
import { Problem, Row, Section } from '../../components/layout.tsx';
import { Code } from '../../components/visible.tsx';

const descriptions: Record<keyof Preferences, [title: string, detail: string]> = {
  secretFiles: [
    'Secret files',
    'Names that need the level full, one on each line. A ! makes an exception.',
  ],
  projectRootMarkers: ['Project markers', 'A folder with one of these in it is a project.'],
  configPath: ['Manifest path', 'Where a project lists its own servers.'],
  serverWaitSeconds: [
    'Seconds to wait for a server',
    'A slower one joins the list of tools later.',
  ],
  undoDays: ['Days to keep undo data', 'Older changes can no longer be undone.'],
  undoMegabytes: ['MiB of undo data', 'Past this, the oldest goes first.'],
  resultMegabytes: ['MiB of results', 'What agents can page through, for a day at most.'],
};

export function PreferenceFields(): ReactNode {
  const { data: preferences, error } = useLive('getPreferences', {});
  if (!preferences) return <Problem text={error?.message} />;
  return (
    <Section
      title="Preferences"
      note={
        <>
          Saved as you leave each field, in <Code text={preferences.file} />
        </>
      }
    >
      <div className="card">
        {(Object.keys(descriptions) as (keyof Preferences)[]).map((name) => (
          <Field key={name} name={name} value={preferences.values[name]} />
        ))}
      </div>
    </Section>
  );
}

function Field({
  name,
  value,
}: {
  name: keyof Preferences;
  value: string[] | string | number;
}): ReactNode {
  const { attempt } = useFeedback();
  const [title, detail] = descriptions[name];
  const shown = Array.isArray(value) ? value.join('\n') : String(value);

  function save({ target }: { target: { value: string } }): void {
    if (target.value === shown) return;
    const lines = target.value
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean);
    const next = Array.isArray(value)
      ? lines
      : typeof value === 'number'
        ? Number(target.value)
        : target.value.trim();
    void attempt(() =>
      call('setPreferences', { values: { [name]: next } }).catch((error: unknown) => {
        target.value = shown;
        throw error;
      }),
    );
  }

  const field = { 'aria-label': title, defaultValue: shown, spellCheck: false, onBlur: save };
  return (
    <Row title={title} detail={detail}>
      {Array.isArray(value) ? (
        <textarea key={shown} {...field} />
      ) : (
        <input key={shown} type={typeof value === 'number' ? 'number' : 'text'} {...field} />
      )}
    </Row>
  );
}
