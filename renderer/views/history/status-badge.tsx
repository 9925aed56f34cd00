import type { ReactNode } from 'react';
import type { HistoryStatus } from '../../../main/contract/control/history.ts';
import { Badge, type Tone } from '../../components/layout.tsx';

export const statusLabels: Record<HistoryStatus, [string, Tone]> = {
  applying: ['Applying', 'plain'],
  completed: ['Completed', 'good'],
  undone: ['Undone', 'plain'],
  partial_failure: ['Partly failed', 'warn'],
  preflight_failed: ['Refused', 'warn'],
  rolled_back: ['Rolled back', 'warn'],
  interrupted: ['Needs a look', 'bad'],
};

export function StatusBadge({ status }: { status: HistoryStatus }): ReactNode {
  const [label, tone] = statusLabels[status];
  return <Badge tone={tone}>{label}</Badge>;
}
