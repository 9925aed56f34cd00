import { homedir } from 'node:os';
import path from 'node:path';

/** Configs are not read by a shell, so a `~` in one arrives as it was typed. */
export function expandHome(text: string): string {
  return text.replace(/^~(?=$|[\\/])/, () => homedir());
}

export function absolutePath(given: string): string {
  return path.resolve(expandHome(given));
}
