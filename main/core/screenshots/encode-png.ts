import { once } from 'node:events';
import { Failure } from '../../platform/errors.ts';
import { startOwnScript } from '../exec/process/start-own-script.ts';
import type { Bitmap } from './stitch.ts';

/** In a process of its own: Electron's encoder holds the host for seconds on a large screen. */
export async function encodePng(
  encoderScript: string,
  { width, height, pixels }: Bitmap,
  signal: AbortSignal,
): Promise<Buffer> {
  const size = [width, height].map(String);
  const encoder = startOwnScript(
    encoderScript,
    { stdio: ['pipe', 'pipe', 'inherit'], signal },
    size,
  );
  const chunks: Buffer[] = [];
  encoder.stdout?.on('data', (chunk: Buffer) => chunks.push(chunk));
  // An encoder that stops reading has failed, which its exit shows.
  encoder.stdin?.on('error', () => undefined).end(pixels);
  const [exitCode] = (await once(encoder, 'close')) as [number | null];
  if (exitCode === 0) return Buffer.concat(chunks);
  throw new Failure('failed', `The picture's encoder (${encoderScript}) ended without a result.`);
}
