import type { ReactNode } from 'react';
import { Badge } from './layout.tsx';

export function ExitBadge({ exitCode }: { exitCode: number | null }): ReactNode {
  if (exitCode === null) return <Badge tone="good">Running</Badge>;
  if (exitCode === -1) return <Badge tone="warn">Killed</Badge>;
  return <Badge tone={exitCode === 0 ? 'plain' : 'bad'}>Exit {exitCode}</Badge>;
}
