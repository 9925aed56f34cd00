import type { EventEmitter } from 'node:events';
import type { Topic } from '../contract/control.ts';
import type { Caller } from './access/caller.ts';

/** When the host stops, the bridge lives on and comes back to the next host under the same id. */
export type EndReason = 'closed' | 'host_stopping';

interface CallerEvents {
  callerJoined: [caller: Caller];
  callerLeft: [caller: Caller, reason: EndReason];
}

/** Services announce here that their state changed; whoever shows or depends on it listens. */
export type Changes = EventEmitter<Record<Topic, []> & CallerEvents>;
