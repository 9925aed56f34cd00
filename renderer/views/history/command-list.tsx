import type { ReactNode } from 'react';
import type { CommandRecord } from '../../../main/contract/control/commands.ts';
import { baseName } from '../../../main/contract/wording.ts';
import { call } from '../../api/call.ts';
import { usePages } from '../../api/use-pages.ts';
import { ExitBadge } from '../../components/exit-badge.tsx';
import { formatDuration, formatTime } from '../../components/format.ts';
import { Facts } from '../../components/layout.tsx';
import type { PickRow } from '../../components/pick-list.tsx';
import { CodeBlock } from '../../components/visible.tsx';
import { PagedSplit } from './paged-split.tsx';

const limit = 200;
const kinds = { shell_run: 'Command', run_python: 'Python', job_start: 'Job' };

export function CommandList({ query }: { query: string | undefined }): ReactNode {
  const pages = usePages(['listCommands', { query }], async (before) => {
    const entries = await call('listCommands', { query, before, limit });
    return { entries, next: entries[limit - 1]?.id ?? null };
  });
  return (
    <PagedSplit
      label="Commands"
      pages={pages}
      isFiltered={query !== undefined}
      hint="Every command, Python snippet and job that an agent runs shows up here."
      describe={describe}
    >
      {({ tool, client, command, cwd, startedAt, durationMs, exitCode }) => (
        <>
          <div className="detail-head">
            <h2>{kinds[tool]}</h2>
            <ExitBadge exitCode={exitCode} />
          </div>
          <Facts
            facts={{
              By: client,
              When: formatTime(startedAt),
              'Ran for': durationMs !== null && formatDuration(durationMs),
              Folder: cwd,
            }}
          />
          <CodeBlock label="What was run" text={command} />
          <p className="muted">What a command changes cannot be undone from here.</p>
        </>
      )}
    </PagedSplit>
  );
}

function describe({ command, client, cwd, startedAt, exitCode }: CommandRecord): PickRow {
  return {
    title: command.trim().split(/\r?\n/, 1)[0] ?? '',
    detail: `${client} in ${baseName(cwd)}`,
    aside: formatTime(startedAt),
    badge: exitCode !== 0 && <ExitBadge exitCode={exitCode} />,
  };
}
