import { assertSizeWithin, Failure } from '../../../platform/errors.ts';
import { fixedExcerpt, heading, type Excerpt } from './excerpt.ts';

/** What model APIs take. One image that they refuse fails every later turn of a conversation. */
export const maxImageBytes = 3_750_000;
const maxSide = 8000;

/** How each type ends. The headers alone do not show a file that was cut short. */
const isWhole: Record<string, (bytes: Buffer) => boolean> = {
  png: (bytes) => bytes.includes('IEND'),
  jpg: (bytes) =>
    bytes.lastIndexOf('ffd9', undefined, 'hex') > bytes.lastIndexOf('ffda', undefined, 'hex'),
  gif: (bytes) => bytes.includes(0x3b, -16),
  webp: (bytes) => bytes.readUInt32LE(4) + 8 <= bytes.length,
};

export async function imageExcerpt(name: string, bytes: Buffer): Promise<Excerpt> {
  assertSizeWithin(maxImageBytes, bytes.length, 'The image');
  const { imageSize } = await import('image-size');
  const {
    type = '',
    width,
    height,
  } = await Promise.try(imageSize, bytes).catch(() => ({ type: '', width: 0, height: 0 }));
  if (!isWhole[type]?.(bytes) || width * height === 0)
    throw new Failure('binary', 'The image is damaged, or is not a PNG, JPEG, GIF or WebP.');
  if (Math.max(width, height) > maxSide)
    throw new Failure(
      'too_large',
      `The image is ${width}×${height}, and a side can have ${maxSide} pixels. Scale a copy down.`,
    );
  const image = {
    data: bytes.toString('base64'),
    mimeType: `image/${type.replace('jpg', 'jpeg')}`,
  };
  return { ...fixedExcerpt(heading(name, `${width}×${height} image`)), image };
}
