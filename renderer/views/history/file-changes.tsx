import { keepPreviousData } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import type { FileChange, Selection } from '../../../main/contract/control/history.ts';
import { baseName, counted } from '../../../main/contract/wording.ts';
import { useLive } from '../../api/use-live.ts';
import { Diff, More } from '../../components/diff.tsx';
import { Problem } from '../../components/layout.tsx';
import { Code } from '../../components/visible.tsx';
import { UndoButton } from './undo-button.tsx';

const openAtFirst = 3;
const filesAtFirst = 100;

export interface DetailsProps {
  entryRef: string;
  /** The file whose versions are being looked at. */
  file: string | undefined;
  onVersions: (file: string) => void;
}

type FileChangesProps = Omit<DetailsProps, 'entryRef'> & { selection: Selection };

export function FileChanges({ selection, file, onVersions }: FileChangesProps): ReactNode {
  const [limit, setLimit] = useState(filesAtFirst);
  const { data, error } = useLive(
    'listChanges',
    { ...selection, paths: file === undefined ? undefined : [file], limit },
    { placeholderData: keepPreviousData },
  );
  if (!data) return <Problem text={error?.message} />;
  const { changes, total, hasDiffs } = data;
  if (total === 0) return <p className="muted">No file changed.</p>;
  return (
    <>
      {changes.map((change, index) => (
        <ChangedFile
          key={change.path}
          change={change}
          hasDiff={hasDiffs && !change.isFolder}
          // Someone may be looking over the user's shoulder.
          startsOpen={index < openAtFirst && !change.isSecret && !change.isIgnored}
        >
          <button className="button quiet" onClick={() => onVersions(change.realPath)}>
            Versions
          </button>
          <UndoButton
            selection={{
              ref: selection.ref,
              scope: selection.scope === 'session' ? 'session' : 'since',
              paths: [change.realPath],
            }}
            title={`Put ${baseName(change.path)} back as it was before this?`}
            verb="Restore"
          >
            Restore this file
          </UndoButton>
        </ChangedFile>
      ))}
      {total > changes.length && (
        <p>
          <More
            left={counted(total - changes.length, 'file')}
            onClick={() => setLimit(limit * 4)}
          />
        </p>
      )}
    </>
  );
}

function ChangedFile(props: {
  change: FileChange;
  hasDiff: boolean;
  startsOpen: boolean;
  children: ReactNode;
}): ReactNode {
  const { change, hasDiff, startsOpen, children } = props;
  const [isOpen, setIsOpen] = useState(startsOpen);
  const heading = (
    <>
      <Code text={change.isFolder ? `${change.path}/` : change.path} />
      <span className="muted">{change.kind}</span>
    </>
  );
  if (!hasDiff) return <p className="file plain-file">{heading}</p>;
  return (
    <details
      className="file"
      open={isOpen}
      onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}
    >
      <summary>{heading}</summary>
      {isOpen && <FileDiff change={change} />}
      {isOpen && <div className="actions">{children}</div>}
    </details>
  );
}

function FileDiff({ change: { path, range } }: { change: FileChange }): ReactNode {
  const { data, error } = useLive('getFileDiff', { path, range }, { staleTime: Infinity });
  return data === undefined ? (
    <Problem text={error?.message} />
  ) : (
    <Diff label={`Changes to ${path}`} text={data} />
  );
}
