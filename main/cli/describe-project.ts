import type { ManifestEntrySummary, ProjectSummary } from '../contract/control/projects.ts';
import { absolutePath } from '../platform/home-path.ts';
import { useControl } from './use-control.ts';

export function describeProject(folder: string): Promise<ProjectSummary & { project: string }> {
  return useControl((control) => control('describeProject', { folder: absolutePath(folder) }));
}

export function trustOf({ enabled, problem, trust: trustStatus }: ManifestEntrySummary): string {
  return `${problem ? 'broken' : trustStatus}${enabled ? '' : ', off'}`;
}
