import { RotateCcw } from 'lucide-react';
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import { preferencesSchema, type Preferences } from '../../../main/contract/preferences.ts';
import { call } from '../../api/call.ts';
import { useLive } from '../../api/use-live.ts';
import { Action } from '../../components/action.tsx';
import { useFeedback } from '../../components/feedback.tsx';
import { Badge, Problem, Row, Section } from '../../components/layout.tsx';
import { Code } from '../../components/visible.tsx';

const descriptions: Record<keyof Preferences, [title: string, detail: string]> = {
  secretFiles: [
    'Secret files',
    'Files and folders that need the level full, one pattern on each line. A ! makes an exception.',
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
          <Field
            key={name}
            name={name}
            value={preferences.values[name]}
            usual={preferences.defaults[name]}
          />
        ))}
      </div>
    </Section>
  );
}

type Value = Preferences[keyof Preferences];

function Field(props: { name: keyof Preferences; value: Value; usual: Value }): ReactNode {
  const { name, value, usual } = props;
  const [title, detail] = descriptions[name];
  const { attempt } = useFeedback();
  /** What was typed and is not saved yet. */
  const [typed, setTyped] = useState<string>();
  const [isSaved, setIsSaved] = useState(false);
  const parsed = preferencesSchema.shape[name].safeParse(fromText(typed ?? toText(value), value));
  const problem = parsed.error && `${title} ${parsed.error.issues[0]?.message}.`;

  async function store(next: Value): Promise<void> {
    await call('setPreferences', { values: { [name]: next } });
    setTyped((now) => (now === typed ? undefined : now));
    setIsSaved(true);
  }

  // Not on each key: the "1" of "14" days would expire a week of undo data.
  function save(): void {
    if (typed !== undefined && parsed.success) void attempt(() => store(parsed.data));
  }
  useOnLeave(save);

  const field = {
    'aria-label': title,
    'aria-invalid': !parsed.success,
    value: typed ?? toText(value),
    spellCheck: false,
    onBlur: save,
    onChange({ target }: { target: { value: string } }) {
      setTyped(target.value);
      setIsSaved(false);
    },
  };
  return (
    <div>
      <Row title={title} detail={detail}>
        <span role="status">{isSaved && <Badge tone="good">Saved</Badge>}</span>
        {field.value !== toText(usual) && (
          <Action look="quiet" label={`Restore the default of: ${title}`} run={() => store(usual)}>
            <RotateCcw />
          </Action>
        )}
        {Array.isArray(value) ? (
          <textarea {...field} />
        ) : (
          <input
            type={typeof value === 'number' ? 'number' : 'text'}
            onKeyDown={({ key }) => {
              if (key === 'Enter') save();
            }}
            {...field}
          />
        )}
      </Row>
      {problem && (
        <div role="alert" className="row-more">
          <Problem text={`${problem} It is not saved.`} />
        </div>
      )}
    </div>
  );
}

/** A field gets no blur event when its view is changed by keyboard, or the window is closed. */
function useOnLeave(callback: () => void): void {
  const onLeave = useEffectEvent(callback);
  useEffect(() => {
    const listener = (): void => onLeave();
    window.addEventListener('beforeunload', listener);
    return () => {
      window.removeEventListener('beforeunload', listener);
      listener();
    };
  }, []);
}

function toText(value: Value): string {
  return Array.isArray(value) ? value.join('\n') : String(value);
}

function fromText(text: string, like: Value): Value {
  if (typeof like === 'number') return text.trim() === '' ? NaN : Number(text);
  const lines = text.split('\n').map((line) => line.trim());
  return Array.isArray(like) ? lines.filter(Boolean) : text.trim();
}
