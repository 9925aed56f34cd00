import { Failure } from '../../platform/errors.ts';
import { runOwnScript } from '../../platform/own-script.ts';
import type { Bitmap } from './stitch.ts';

/** In a process of its own: Electron's encoder holds the host for seconds on a large screen. */
export async function encodePng(
  encoderScript: string,
  { width, height, pixels }: Bitmap,
  signal: AbortSignal,
): Promise<Buffer> {
  const png = await runOwnScript(encoderScript, [width, height].map(String), pixels, { signal });
  if (png) return png;
  throw new Failure('failed', `The picture's encoder (${encoderScript}) ended without a result.`);
}
