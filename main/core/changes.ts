import type { EventEmitter } from 'node:events';
import type { Topic } from '../contract/control.ts';

/** Services announce here that their state changed; whoever shows or depends on it listens. */
export type Changes = EventEmitter<Record<Topic, []>>;
