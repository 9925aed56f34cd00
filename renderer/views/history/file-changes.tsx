import { useState, type ReactNode } from 'react';
import type { BatchDetail, FileChange } from '../../../main/contract/control/history.ts';
import { useLive } from '../../api/use-live.ts';
import { Diff } from '../../components/diff.tsx';
import { Problem } from '../../components/layout.tsx';
import { Code } from '../../components/visible.tsx';

const openAtFirst = 3;

export function FileChanges({
  batch: { ref, changes, hasDiffs },
}: {
  batch: BatchDetail;
}): ReactNode {
  return changes.map((change, index) => (
    <ChangedFile
      key={change.path}
      batchRef={ref}
      change={change}
      hasDiff={hasDiffs && !change.isFolder}
      startsOpen={index < openAtFirst}
    />
  ));
}

function ChangedFile(props: {
  batchRef: string;
  change: FileChange;
  hasDiff: boolean;
  startsOpen: boolean;
}): ReactNode {
  const { batchRef, change, hasDiff, startsOpen } = props;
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
      {isOpen && <FileDiff batchRef={batchRef} path={change.path} />}
    </details>
  );
}

function FileDiff({ batchRef, path }: { batchRef: string; path: string }): ReactNode {
  const { data, error } = useLive('getFileDiff', { ref: batchRef, path });
  return data === undefined ? (
    <Problem text={error?.message} />
  ) : (
    <Diff label={`Changes to ${path}`} text={data} />
  );
}
