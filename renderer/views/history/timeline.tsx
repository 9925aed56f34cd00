import { keepPreviousData } from '@tanstack/react-query';
import { History, SearchX } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import { entryTitle } from '../../../main/contract/control/entry-title.ts';
import type { HistoryEntry } from '../../../main/contract/control/history.ts';
import { baseName, counted } from '../../../main/contract/wording.ts';
import { call } from '../../api/call.ts';
import { useLive } from '../../api/use-live.ts';
import { usePages } from '../../api/use-pages.ts';
import { formatTime } from '../../components/format.ts';
import { Empty, Problem } from '../../components/layout.tsx';
import { PickList, type PickRow } from '../../components/pick-list.tsx';
import { EntryDetails } from './entry-details.tsx';
import type { Filter } from './filters.tsx';
import { SessionDetails } from './session-details.tsx';
import { StatusBadge } from './status-badge.tsx';

/** An entry, or the heading over a run of one session's entries. */
interface Item {
  id: string;
  entry: HistoryEntry;
  isSession: boolean;
}

interface TimelineProps {
  filter: Filter;
  onVersions: (file: string) => void;
}

export function Timeline({ filter, onVersions }: TimelineProps): ReactNode {
  const pages = usePages(['listHistory', filter], (before) =>
    call('listHistory', { ...filter, before, limit: 200 }),
  );
  const items = useMemo(() => groupBySession(pages.items ?? []), [pages.items]);
  const [[first, last], setRange] = useState([0, 0]);
  const [lastPicked, setLastPicked] = useState<Item>();
  // Below the top the list stands still, but what its rows say does not.
  const ids = first > 0 ? items.slice(first, last + 1).map(({ entry }) => entry.id) : [];
  const fresh = useLive(
    'getEntries',
    { ids },
    { placeholderData: keepPreviousData, gcTime: 0 },
  ).data;

  const isFiltered = Object.values({ ...filter, includeReads: false }).some(Boolean);
  if (pages.error || !pages.items) return <Problem text={pages.error?.message} />;
  const newest = items.find(({ isSession }) => !isSession);
  if (!newest) return <NoEntries isFiltered={isFiltered} />;
  // The pick stays while new entries come in above it, or a click could undo the wrong one.
  const picked =
    items.find(({ id }) => id === lastPicked?.id) ??
    (isFiltered ? undefined : lastPicked) ??
    newest;
  if (picked.id !== lastPicked?.id) setLastPicked(picked);
  const Details = picked.isSession ? SessionDetails : EntryDetails;
  return (
    <div className="split">
      <PickList
        label="Timeline"
        items={items}
        picked={picked}
        onPick={setLastPicked}
        describe={({ entry, isSession }) =>
          isSession
            ? describeSession(entry)
            : describeEntry((first > 0 && fresh?.find(({ id }) => id === entry.id)) || entry)
        }
        onRange={(from, to) => {
          if (from !== first || to !== last) setRange([from, to]);
          pages.onRange(from, to);
        }}
      />
      <div key={picked.id} className="detail" role="group" aria-label="Details" tabIndex={0}>
        <Details entryRef={picked.entry.ref} file={filter.file} onVersions={onVersions} />
      </div>
    </div>
  );
}

/** Outside changes and the user's own undos belong to no session, and interrupt none. */
function groupBySession(entries: HistoryEntry[]): Item[] {
  const runs = new Map<string, number>();
  let current: string | undefined;
  return entries.flatMap((entry) => {
    const item = { id: entry.ref, entry, isSession: false };
    if (entry.session === null || entry.session === current) return item;
    const run = (runs.get((current = entry.session)) ?? 0) + 1;
    runs.set(current, run);
    return [{ id: `${current} ${run}`, entry, isSession: true }, item];
  });
}

function describeSession({ client, project }: HistoryEntry): PickRow {
  return { title: client, detail: `Session in ${baseName(project)}`, aside: '', isHeading: true };
}

function describeEntry(entry: HistoryEntry): PickRow {
  const { kind, client, project, session, createdAt, status, counts, jobId } = entry;
  const what = {
    batch: entry.isChanging ? 'Edit' : 'Read',
    command: jobId ? 'Job' : 'Command',
    outside: '',
    call: 'Call',
  }[kind];
  const author = session === null ? `${client} in ${baseName(project)}` : what;
  return {
    title: entryTitle(entry),
    detail: counts.changes > 0 ? `${author} · ${counted(counts.changes, 'file')}` : author,
    aside: formatTime(createdAt),
    badge: status !== 'completed' && <StatusBadge entry={entry} />,
  };
}

function NoEntries({ isFiltered }: { isFiltered: boolean }): ReactNode {
  return isFiltered ? (
    <Empty Icon={SearchX} title="Nothing matches">
      <p>Try fewer words, or another filter.</p>
    </Empty>
  ) : (
    <Empty Icon={History} title="Nothing has happened yet">
      <p>
        While a client is connected, every change to its project shows up here, whoever makes it,
        with its diff and a way to take it back.
      </p>
    </Empty>
  );
}
