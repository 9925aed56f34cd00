import { join } from 'node:path';

export function fixturePath(name: string): string {
  return join(import.meta.dirname, 'fixtures', name);
}

/** How to run a fixture on Node. */
export function fixture(name: string, ...args: string[]): { command: string; args: string[] } {
  return { command: process.execPath, args: [fixturePath(name), ...args] };
}
