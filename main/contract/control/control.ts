import { accessMethods } from './access.ts';
import { jobMethods } from './jobs.ts';
import { lockMethods } from './locks.ts';
import { screenshotMethods } from './screenshots.ts';
import { historyMethods } from './history.ts';
import { hostMethods } from './host.ts';
import type { InputOf, OutputOf } from './method.ts';
import { networkMethods } from './network.ts';
import { projectMethods } from './projects.ts';
import { requestMethods } from './requests.ts';
import { setupMethods } from './setup.ts';

/** Everything that a person can see or do. The tray, the window and the CLI all go through it. */
export const controlMethods = {
  ...hostMethods,
  ...accessMethods,
  ...requestMethods,
  ...jobMethods,
  ...lockMethods,
  ...screenshotMethods,
  ...networkMethods,
  ...projectMethods,
  ...setupMethods,
  ...historyMethods,
};

export type ControlMethods = typeof controlMethods;
export type ControlMethod = keyof ControlMethods;
export type ControlInput<Name extends ControlMethod> = InputOf<ControlMethods[Name]>;
export type ControlOutput<Name extends ControlMethod> = OutputOf<ControlMethods[Name]>;

export type Control = <Name extends ControlMethod>(
  name: Name,
  input: ControlInput<Name>,
) => Promise<ControlOutput<Name>>;

/** The events by which a view learns that it must fetch its data again. */
export const topics = [
  'roots',
  'requests',
  'pause',
  'connections',
  'activity',
  'history',
  'expired',
  'recording',
  'jobs',
  'locks',
  'network',
  'projects',
  'settings',
] as const;
export type Topic = (typeof topics)[number];
