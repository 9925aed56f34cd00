import { useDeferredValue, useState, type ReactNode } from 'react';
import { historyStatuses, type HistoryStatus } from '../../../main/contract/control/history.ts';
import { Page } from '../../components/layout.tsx';
import { Tabs } from '../../components/tabs.tsx';
import { BatchList } from './batch-list.tsx';
import { CommandList } from './command-list.tsx';
import { statusLabels } from './status-badge.tsx';

const tabs = ['Files', 'Commands'] as const;

export function HistoryView(): ReactNode {
  const [tab, setTab] = useState<(typeof tabs)[number]>('Files');
  const [typed, setTyped] = useState('');
  const [status, setStatus] = useState<HistoryStatus>();
  const [includeReads, setIncludeReads] = useState(false);
  const search = useDeferredValue(typed.trim()) || undefined;

  return (
    <Page title="History" isSplit tools={<Tabs names={tabs} current={tab} onChange={setTab} />}>
      <div className="filters">
        <input
          type="search"
          aria-label="Search the history"
          maxLength={500}
          placeholder={
            tab === 'Files'
              ? 'Search paths, clients and keys'
              : 'Search commands, folders and clients'
          }
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        {tab === 'Files' && (
          <>
            <select
              aria-label="Status"
              value={status ?? ''}
              onChange={({ target }) =>
                setStatus(historyStatuses.find((each) => each === target.value))
              }
            >
              <option value="">Any status</option>
              {historyStatuses.map((each) => (
                <option key={each} value={each}>
                  {statusLabels[each][0]}
                </option>
              ))}
            </select>
            <label className="labelled">
              <input
                type="checkbox"
                checked={includeReads}
                onChange={({ target }) => setIncludeReads(target.checked)}
              />
              Reads too
            </label>
          </>
        )}
      </div>
      {tab === 'Files' ? (
        <BatchList filter={{ search, status, includeReads }} />
      ) : (
        <CommandList query={search} />
      )}
    </Page>
  );
}
