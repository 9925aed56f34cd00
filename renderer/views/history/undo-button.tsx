import { Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { BatchDetail, UndoConflict } from '../../../main/contract/control/history.ts';
import { counted } from '../../../main/contract/wording.ts';
import { call } from '../../api/call.ts';
import { Action } from '../../components/action.tsx';
import { useFeedback } from '../../components/feedback.tsx';
import { Code, CodeBlock, Visible } from '../../components/visible.tsx';

export function UndoButton({ batch: { ref, changes } }: { batch: BatchDetail }): ReactNode {
  const { ask } = useFeedback();
  const effects = changes.map(
    ({ path, kind }) => `${kind === 'created' ? 'remove ' : 'restore'}  ${path}`,
  );
  const question = {
    title: `Undo ${counted(changes.length, 'change')}?`,
    body: (
      <>
        <CodeBlock label="What undoing does" text={effects.join('\n')} />
        <p>The undo goes into the history too, so you can take it back.</p>
      </>
    ),
    verb: 'Undo',
    isHarmless: true,
  };

  async function undo(): Promise<void> {
    const result = await call('undoBatch', { ref });
    if (!result.isUndone)
      await ask({ title: 'Nothing was undone', body: <Conflicts conflicts={result.conflicts} /> });
  }
  return (
    <Action ask={question} run={undo}>
      <Undo2 />
      Undo
    </Action>
  );
}

function Conflicts({ conflicts }: { conflicts: UndoConflict[] }): ReactNode {
  return (
    <>
      <p>Undoing would destroy later work:</p>
      <ul className="steps">
        {conflicts.map(({ path, since, by }) => (
          <li key={path}>
            <Code text={path} /> was {since} since,{' '}
            <Visible
              text={
                by
                  ? `by ${by.client} in the batch ${by.ref}. Undo that one first.`
                  : 'by another program.'
              }
            />
          </li>
        ))}
      </ul>
    </>
  );
}
