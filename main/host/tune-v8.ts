import { setFlagsFromString } from 'node:v8';

/** Suits V8 to a process that stays resident and is mostly idle. */
export function tuneV8(): void {
  // After one busy spell the young generation would otherwise keep 100 MiB for good.
  setFlagsFromString('--semi-space-growth-factor=1');
}
