import type { ReactNode } from 'react';
import type { Selection, UndoResult } from '../../../main/contract/control/history.ts';
import { describeConflict, describeUndo } from '../../../main/contract/control/undo-wording.ts';
import { counted } from '../../../main/contract/wording.ts';
import { call, type Input } from '../../api/call.ts';
import { Action } from '../../components/action.tsx';
import { Diff } from '../../components/diff.tsx';
import { useFeedback } from '../../components/feedback.tsx';
import { Problem } from '../../components/layout.tsx';
import { CodeBlock, Visible } from '../../components/visible.tsx';

const maxPathsShown = 500;
const maxConflictsShown = 20;
const force = 'Overwrite later changes…';

interface UndoButtonProps {
  selection: Selection;
  title: string;
  verb: string;
  children: ReactNode;
}

/** Shows what would change, and asks. On a conflict it offers the ways on, and then asks again. */
export function UndoButton({ selection, title, verb, children }: UndoButtonProps): ReactNode {
  const { ask, choose } = useFeedback();

  async function undo(onConflict: Input<'undo'>['onConflict']): Promise<void> {
    let result = await call('undo', { ...selection, onConflict, isPreview: true });
    if (result.isUndone) {
      const isEmpty = result.restored.length + result.removed.length === 0;
      const body = <Preview result={result} />;
      if (
        !(await ask(
          isEmpty
            ? { title: 'No file would change', body }
            : { title, body, verb, isHarmless: true },
        ))
      )
        return;
      result = await call('undo', { ...selection, onConflict });
      if (result.isUndone) return;
    }
    const choice = await choose({
      title: 'Later changes are in the way',
      body: <Conflicts result={result} />,
      verb: force,
      otherVerb:
        result.others > 0 ? `Undo the other ${counted(result.others, 'file')}…` : undefined,
    });
    if (choice) await undo(choice === force ? 'force' : 'skip');
  }
  return <Action run={() => undo('stop')}>{children}</Action>;
}

function Preview({ result }: { result: UndoResult & { isUndone: true } }): ReactNode {
  const { changes, remarks } = describeUndo(result, true, maxPathsShown);
  return (
    <>
      {changes.length > 0 && <CodeBlock label="What will change" text={changes.join('\n')} />}
      <Problem tone="warn" text={remarks.join('\n')} />
      <p>
        {changes.length > 0
          ? 'This goes into the history too, so you can take it back.'
          : 'Everything that can be restored is already as it was.'}
      </p>
    </>
  );
}

function Conflicts({
  result: { conflicts },
}: {
  result: UndoResult & { isUndone: false };
}): ReactNode {
  return (
    <>
      <p>Nothing has been changed. You can undo either choice.</p>
      {conflicts.slice(0, maxConflictsShown).map((conflict) => (
        <div key={conflict.path} className="stack">
          <Problem tone="warn" text={describeConflict(conflict)} />
          {conflict.sides.map(({ title, diff }) => (
            <div key={title}>
              <p className="muted">
                <Visible text={title} />
              </p>
              <Diff label={title} text={diff} />
            </div>
          ))}
        </div>
      ))}
      {conflicts.length > maxConflictsShown && (
        <p>And {counted(conflicts.length - maxConflictsShown, 'more file')}.</p>
      )}
    </>
  );
}
