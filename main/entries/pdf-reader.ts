// The entry of a process that takes a PDF on stdin, and gives its pages' text on its last line.
import { buffer } from 'node:stream/consumers';
import { getDocumentProxy } from 'unpdf';
import type { PdfReply, PdfRequest } from '../core/files/reading/pdf-excerpt.ts';

async function read({ range, maxChars }: PdfRequest): Promise<PdfReply> {
  const pdf = await getDocumentProxy(new Uint8Array(await buffer(process.stdin)), { verbosity: 0 });
  const total = pdf.numPages;
  const first = 'last' in range ? Math.max(1, total - range.last + 1) : range.from;
  // JSON has no Infinity.
  const last = Math.min(total, ('to' in range && range.to) || total);
  const pages: string[] = [];
  for (let number = first, chars = 0; number <= last && chars <= maxChars; number += 1) {
    const { items } = await (await pdf.getPage(number)).getTextContent();
    const text = items
      .map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : ''))
      .join('');
    chars += text.length + 20;
    pages.push(text.slice(0, maxChars));
  }
  return { total, first, pages };
}

void read(JSON.parse(process.argv.at(-1) ?? '') as PdfRequest)
  .catch((error: Error): PdfReply => ({ problem: error.message }))
  .then((reply) => process.stdout.write(`\n${JSON.stringify(reply)}`));
