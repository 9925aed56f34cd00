import { useDeferredValue, useState, type ReactNode } from 'react';
import { Page } from '../../components/layout.tsx';
import { Filters, ProjectChoice, type Filter } from './filters.tsx';
import { Timeline } from './timeline.tsx';

export function HistoryView(): ReactNode {
  const [filter, setFilter] = useState<Filter>({});
  const change = (part: Filter): void => setFilter({ ...filter, ...part });
  const search = useDeferredValue(filter.search?.trim()) || undefined;
  return (
    <Page title="History" isSplit tools={<ProjectChoice filter={filter} onChange={change} />}>
      <Filters filter={filter} onChange={change} />
      <Timeline
        filter={{ ...filter, search }}
        onVersions={(file) => setFilter({ project: filter.project, file })}
      />
    </Page>
  );
}
