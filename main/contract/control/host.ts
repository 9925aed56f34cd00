import { z } from 'zod';
import { method } from './method.ts';
import type { ApprovalRequest } from './requests.ts';

export const viewNames = ['Roots', 'Projects', 'Jobs', 'History', 'Settings'] as const;
export type ViewName = (typeof viewNames)[number];

export type HostMode = 'desktop' | 'headless';

export interface ConnectionSummary {
  id: string;
  client: string;
  project: string | null;
  workingFolder: string;
}

export interface HostStatus {
  running: true;
  pid: number;
  mode: HostMode;
  version: string;
  paused: boolean;
  busy: boolean;
  /** A pause and Quit leave these running. */
  runningJobs: number;
  connections: ConnectionSummary[];
  requests: ApprovalRequest[];
  problems: string[];
}

/** These need a running host. All other methods work on the state folder alone too. */
export const hostMethods = {
  status: method({})<HostStatus>(),
  show: method({ view: z.enum(viewNames).optional() })(),
  stop: method({ reason: z.enum(['stopped', 'handover']) })(),
};
