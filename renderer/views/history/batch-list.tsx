import type { ReactNode } from 'react';
import type { HistoryEntry } from '../../../main/contract/control/history.ts';
import { baseName } from '../../../main/contract/wording.ts';
import { call, type Input } from '../../api/call.ts';
import { usePages } from '../../api/use-pages.ts';
import { formatTime } from '../../components/format.ts';
import type { PickRow } from '../../components/pick-list.tsx';
import { BatchDetails, batchTitle } from './batch-details.tsx';
import { PagedSplit } from './paged-split.tsx';
import { StatusBadge } from './status-badge.tsx';

export function BatchList({ filter }: { filter: Input<'listHistory'> }): ReactNode {
  const pages = usePages(['listHistory', filter], (before) =>
    call('listHistory', { ...filter, before, limit: 200 }),
  );
  return (
    <PagedSplit
      label="Batches"
      pages={pages}
      isFiltered={Boolean(filter.search ?? filter.status)}
      hint="Every change that an agent makes with a file tool shows up here, with its diff and a way to undo it."
      describe={describe}
    >
      {({ ref }) => <BatchDetails batchRef={ref} />}
    </PagedSplit>
  );
}

function describe(entry: HistoryEntry): PickRow {
  const { client, root, createdAt, status } = entry;
  return {
    title: batchTitle(entry),
    detail: `${client} in ${baseName(root)}`,
    aside: formatTime(createdAt),
    badge: status !== 'completed' && <StatusBadge status={status} />,
  };
}
