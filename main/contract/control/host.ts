import { z } from 'zod';
import type { AccessRequest } from '../access.ts';
import { method } from './method.ts';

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
  connections: ConnectionSummary[];
  requests: AccessRequest[];
  problems: string[];
}

/** These need a running host. All other methods work on the state folder alone too. */
export const hostMethods = {
  status: method({})<HostStatus>(),
  show: method({})(),
  stop: method({ reason: z.enum(['stopped', 'handover']) })(),
};
