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

/** A PDF with one line of text on each page. Readers rebuild the missing table of offsets. */
export function pdfOf(pages) {
  const font = '<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>';
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, index) => `${3 + 2 * index} 0 R`).join(' ')}]>>`,
    ...pages.flatMap((text, index) => {
      const stream = `BT /F 12 Tf 9 9 Td (${text}) Tj ET`;
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Resources ${font}/Contents ${4 + 2 * index} 0 R>>`,
        `<</Length ${stream.length}>>\nstream\n${stream}\nendstream`,
      ];
    }),
  ];
  const body = objects.map((each, index) => `${index + 1} 0 obj\n${each}\nendobj\n`).join('');
  return `%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF\n`;
}
