import { z } from 'zod';
import { type AccessRequest, levelSchema, type Refusal, type Root } from './access.ts';

const nothing = z.strictObject({});
const text = z.string().min(1);

/** Every action that a person can take. The tray and the command line both go through these. */
export const controlInputs = {
  status: nothing,
  show: nothing,
  stop: z.strictObject({ reason: z.enum(['stopped', 'handover']) }),
  setPaused: z.strictObject({ paused: z.boolean() }),
  listProblems: nothing,
  listRoots: nothing,
  addRoot: z.strictObject({
    path: text,
    level: levelSchema,
    scope: text.optional(),
    shared: z.boolean().optional(),
  }),
  removeRoot: z.strictObject({ path: text }),
  approveRequest: z.strictObject({ id: text, level: levelSchema, folder: text.optional() }),
  refuseRequest: z.strictObject({ id: text }),
  listRefusals: nothing,
  clearRefusal: z.strictObject({ folder: text.nullable(), scope: text }),
};

interface ControlOutputs {
  status: HostStatus;
  listProblems: string[];
  listRoots: ListedRoot[];
  addRoot: Root;
  listRefusals: Refusal[];
}

export type ControlMethod = keyof typeof controlInputs;
export type ControlInput<Method extends ControlMethod> = z.infer<(typeof controlInputs)[Method]>;
export type ControlOutput<Method extends ControlMethod> = Method extends keyof ControlOutputs
  ? ControlOutputs[Method]
  : void;

export type Control = <Method extends ControlMethod>(
  method: Method,
  input: ControlInput<Method>,
) => Promise<ControlOutput<Method>>;

/** What changed, so that a view knows what to ask for again. */
export type Topic = 'roots' | 'requests' | 'pause' | 'connections' | 'activity' | 'history';

export type HostMode = 'desktop' | 'headless';

export interface ListedRoot extends Root {
  missing: boolean;
}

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
