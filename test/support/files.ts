import { hash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import path from 'node:path';

export const sha256 = (content) => hash('sha256', content);

export const readBytes = (...parts) => readFileSync(path.join(...parts));

export const readText = (...parts) => readBytes(...parts).toString();

export const modeOf = (...parts) => lstatSync(path.join(...parts)).mode & 0o7777;

/** Everything under `root`, with its mode and content: equal snapshots mean an unchanged tree. */
export function snapshot(root) {
  const entries = readdirSync(root, { recursive: true, withFileTypes: true }).map((entry) => {
    const filePath = path.join(entry.parentPath, entry.name);
    const content = entry.isFile()
      ? sha256(readFileSync(filePath))
      : entry.isSymbolicLink()
        ? readlinkSync(filePath)
        : 'other';
    return [path.relative(root, filePath), `${modeOf(filePath).toString(8)} ${content}`];
  });
  return Object.fromEntries(entries);
}
