import type { ReactNode } from 'react';
import type { HistoryEntry, HistoryStatus } from '../../../main/contract/control/history.ts';
import { Badge, type Tone } from '../../components/layout.tsx';

const labels: Record<HistoryStatus, [string, Tone]> = {
  applying: ['Applying', 'plain'],
  running: ['Running', 'good'],
  completed: ['Completed', 'good'],
  undone: ['Undone', 'plain'],
  partial_failure: ['Partly failed', 'warn'],
  preflight_failed: ['Refused', 'warn'],
  rolled_back: ['Rolled back', 'warn'],
  interrupted: ['Interrupted', 'bad'],
  failed: ['Failed', 'bad'],
  timed_out: ['Timed out', 'warn'],
  killed: ['Killed', 'warn'],
};

export function StatusBadge({
  entry: { status, exitCode, counts },
}: {
  entry: HistoryEntry;
}): ReactNode {
  const [label, tone] = labels[status];
  if (counts.unknown > 0) return <Badge tone="bad">Needs a look</Badge>;
  return <Badge tone={tone}>{status === 'failed' && exitCode ? `Exit ${exitCode}` : label}</Badge>;
}
