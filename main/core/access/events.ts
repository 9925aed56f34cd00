import type { EventEmitter } from 'node:events';
import type { Topic } from '../../contract/control/control.ts';
import type { Change } from '../disk/entry.ts';
import type { Caller } from './caller.ts';

/** When the host stops, the bridge lives on and comes back to the next host under the same id. */
export type EndReason = 'closed' | 'host_stopping';

interface DetailedEvents {
  /** A batch is about to make these changes. */
  writing: [changes: Change[]];
  callerJoined: [caller: Caller];
  callerLeft: [caller: Caller, reason: EndReason];
}

/** The event bus on which services announce changes of state. */
export type HostEvents = EventEmitter<Record<Topic, []> & DetailedEvents>;
