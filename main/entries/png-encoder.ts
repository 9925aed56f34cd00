// The entry of a process that takes BGRA pixels on stdin and gives a PNG on stdout.
import { buffer } from 'node:stream/consumers';
import { PNG } from 'pngjs';

const rgb = { colorType: 2, inputColorType: 2, inputHasAlpha: false } as const;
/** Each row as its difference from the one above. By default every row tries five filters. */
const quickly = { filterType: 2, deflateLevel: 3, deflateStrategy: 0 };

function toRgb(bgra: Buffer): Buffer {
  const pixels = Buffer.alloc((bgra.length / 4) * 3);
  for (let from = 0, to = 0; from < bgra.length; from += 4, to += 3) {
    pixels[to] = bgra[from + 2] ?? 0;
    pixels[to + 1] = bgra[from + 1] ?? 0;
    pixels[to + 2] = bgra[from] ?? 0;
  }
  return pixels;
}

async function main(): Promise<void> {
  const [width, height] = process.argv.slice(2).map(Number);
  const picture = Object.assign(new PNG(), {
    width,
    height,
    data: toRgb(await buffer(process.stdin)),
  });
  process.stdout.write(PNG.sync.write(picture, { ...rgb, ...quickly }));
}

void main();
