import { accessMethods } from './control/access.ts';
import { commandMethods } from './control/commands.ts';
import { historyMethods } from './control/history.ts';
import { hostMethods } from './control/host.ts';
import type { InputOf, OutputOf } from './control/method.ts';
import { projectMethods } from './control/projects.ts';
import { setupMethods } from './control/setup.ts';

/** Everything that a person can see or do. The tray, the window and the CLI all go through it. */
export const controlMethods = {
  ...hostMethods,
  ...accessMethods,
  ...commandMethods,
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

/** What changed, so that a view knows what to ask for again. */
export const topics = [
  'roots',
  'requests',
  'pause',
  'connections',
  'activity',
  'history',
  'jobs',
  'locks',
  'projects',
  'settings',
] as const;
export type Topic = (typeof topics)[number];
