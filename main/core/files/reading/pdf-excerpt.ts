import { builtFile } from '../../../platform/app-files.ts';
import { Failure } from '../../../platform/errors.ts';
import { runOwnScript } from '../../../platform/own-script.ts';
import { heading, linesThatFit, type Excerpt, type Range } from './excerpt.ts';
import type { ReadOptions } from './text-excerpt.ts';

const timeoutMs = 30_000;

export interface PdfRequest {
  range: Range;
  maxChars: number;
}

export type PdfReply = { total: number; first: number; pages: string[] } | { problem: string };

/** In a process of its own, since a crafted or damaged file can take any time and memory. */
export async function pdfExcerpt(
  name: string,
  bytes: Buffer,
  range: Range,
  { maxBytes, signal }: ReadOptions,
): Promise<Excerpt> {
  const request: PdfRequest = { range, maxChars: maxBytes };
  const options = { signal, timeout: timeoutMs, engineFlags: ['--max-old-space-size=1024'] };
  const output = await runOwnScript(
    builtFile('pdf-reader.cjs'),
    [JSON.stringify(request)],
    bytes,
    options,
  );
  if (!output)
    throw new Failure(
      'too_large',
      `The PDF takes over ${timeoutMs / 1000} s or 1 GiB to read. Try fewer pages.`,
    );
  const reply = JSON.parse(
    output.toString().slice(output.toString().lastIndexOf('\n') + 1),
  ) as PdfReply;
  if ('problem' in reply) throw new Failure('binary', `The PDF cannot be read: ${reply.problem}`);
  const { total, first, pages } = reply;
  if (pages.length === 0) throw new Failure('invalid_arguments', `It has only ${total} pages.`);

  const texts = pages.map(
    (text, index) => `--- page ${first + index}\n${text.trim() || '[no text; it may be a scan]'}`,
  );
  const last = Math.min(total, 'to' in range ? range.to : total);
  function render(room: number): string {
    const shown = linesThatFit(texts, room - 200);
    const end = first + Math.max(1, shown.length) - 1;
    const body =
      shown.length > 0
        ? shown
        : [
            ...linesThatFit(texts[0]?.split('\n') ?? [], room - 200),
            '[The page is cut. Raise max_bytes.]',
          ];
    return `${heading(name, `pages ${first}-${end} of ${total}`, end < last && `go on with ${name}:${end + 1}-${last}`)}${body.join('\n')}\n`;
  }
  return { size: Buffer.byteLength(render(Infinity)) + 200, render };
}
