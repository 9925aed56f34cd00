import { homedir } from 'node:os';

/** Configs are not read by a shell, so a `~` in one arrives as it was typed. */
export function withHome(text: string): string {
  return text.replace(/^~(?=$|[\\/])/, () => homedir());
}
