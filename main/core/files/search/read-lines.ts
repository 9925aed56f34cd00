import { mebibyte } from '../../../platform/units.ts';
import type { Chunks } from '../../disk/read-file.ts';
import { scanText } from '../../text/scan-text.ts';

export const maxShownChars = 240;

/** A log can be one endless line, which must not fill the memory. */
const maxLineChars = 32 * mebibyte;

/** Hands over the lines whose numbers are keys of `wanted`, without their endings. */
export async function readLines<Value>(
  chunks: Chunks,
  wanted: Map<number, Value>,
  signal: AbortSignal,
  onLine: (value: Value, text: string) => void,
): Promise<void> {
  let line = 1;
  let held = '';
  const endLine = (): void => {
    const value = wanted.get(line);
    if (value !== undefined) onLine(value, held.endsWith('\r') ? held.slice(0, -1) : held);
    held = '';
    line += 1;
  };
  await scanText(chunks, { signal }, (text) => {
    for (let start = 0; start < text.length;) {
      const end = text.indexOf('\n', start);
      if (wanted.has(line) && held.length < maxLineChars)
        held += text.slice(start, end === -1 ? undefined : end);
      if (end === -1) return;
      endLine();
      start = end + 1;
    }
  });
  if (held !== '') endLine();
}
