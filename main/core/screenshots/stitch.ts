const pixelBytes = 4;

export interface Bitmap {
  width: number;
  height: number;
  pixels: Buffer;
}

/** Combines bitmaps into the smallest one that holds them all. Positions may be negative. */
export function stitch(tiles: (Bitmap & { x: number; y: number })[]): Bitmap {
  const left = Math.min(...tiles.map(({ x }) => x));
  const top = Math.min(...tiles.map(({ y }) => y));
  const width = Math.max(...tiles.map((tile) => tile.x + tile.width)) - left;
  const height = Math.max(...tiles.map((tile) => tile.y + tile.height)) - top;
  const pixels = Buffer.alloc(width * height * pixelBytes);
  for (const tile of tiles) {
    const rowBytes = tile.width * pixelBytes;
    for (let row = 0; row < tile.height; row += 1) {
      const target = ((tile.y - top + row) * width + tile.x - left) * pixelBytes;
      tile.pixels.copy(pixels, target, row * rowBytes, (row + 1) * rowBytes);
    }
  }
  return { width, height, pixels };
}
