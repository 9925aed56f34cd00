import type { ReactNode } from 'react';
import { baseName } from '../../../main/contract/wording.ts';
import { call } from '../../api/call.ts';
import { useLive } from '../../api/use-live.ts';
import { Toggle } from '../../components/action.tsx';
import { Badge } from '../../components/layout.tsx';
import { Visible } from '../../components/visible.tsx';

/** Whether changes in a root are recorded. One that nobody may write in has no such row. */
export function RecordingRow({ folder }: { folder: string }): ReactNode {
  const recording = useLive('listRecordings', {}).data?.[folder];
  if (!recording) return null;
  const { root, state, problem } = recording;
  const isOn = state !== 'off';
  const text = {
    on: root === folder ? 'Any change can be undone' : `As part of ${baseName(root)}`,
    capturing: 'Saving its files for the first time',
    off: 'Only edits by the file tools can be undone',
    failed: `Commands cannot be undone: ${problem}`,
  }[state];
  const question = {
    title: `Stop recording ${baseName(folder)}?`,
    body: 'What commands and other programs change there can no longer be undone.',
    verb: 'Stop recording',
  };
  return (
    <div className="row grant">
      <span className="row-text">
        {state === 'failed' ? (
          <Badge tone="bad">Not recorded</Badge>
        ) : isOn ? (
          'Recording'
        ) : (
          'Not recording'
        )}
        <span className="muted">
          {' · '}
          <Visible text={text} />
        </span>
      </span>
      <Toggle
        label={`Record ${baseName(folder)}`}
        isOn={isOn}
        isDisabled={root !== folder}
        ask={isOn ? question : undefined}
        run={() => call('setRecording', { folder, isOn: !isOn })}
      />
    </div>
  );
}
