import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  desktopCapturer,
  nativeImage,
  screen,
  systemPreferences,
  type Display,
  type NativeImage,
  type Size,
} from 'electron';
import type { Picture } from '../core/screenshots/capture.ts';
import { encodePng } from '../core/screenshots/encode-png.ts';
import { stitch } from '../core/screenshots/stitch.ts';
import { builtFile } from '../platform/app-files.ts';
import { Failure } from '../platform/errors.ts';
import { windowSize } from './window-size.ts';

/** Models scale anything larger down themselves. */
const maxPreviewSide = 1568;
const previewQuality = 85;

export async function capture(
  windowTitle: string | undefined,
  signal: AbortSignal,
): Promise<Picture> {
  await requirePermission();
  const { image, title } =
    windowTitle === undefined
      ? { image: await captureDisplays(), title: null }
      : await captureWindow(windowTitle);
  const { width, height } = image.getSize();
  await nextTurn();
  const png = await encodePng(
    builtFile('png-encoder.cjs'),
    { width, height, pixels: image.toBitmap() },
    signal,
  );
  return { png, width, height, title, preview: previewOf(image) };
}

function previewOf(image: NativeImage): Buffer {
  const { width, height } = image.getSize();
  const longSide = width >= height ? 'width' : 'height';
  const isLarge = Math.max(width, height) > maxPreviewSide;
  const scaled = isLarge ? image.resize({ [longSide]: maxPreviewSide, quality: 'better' }) : image;
  return scaled.toJPEG(previewQuality);
}

/** Without it, macOS hands over the wallpaper alone. It lists the app once the app has tried. */
async function requirePermission(): Promise<void> {
  if (
    process.platform !== 'darwin' ||
    systemPreferences.getMediaAccessStatus('screen') === 'granted'
  )
    return;
  await desktopCapturer.getSources({ types: ['screen'] }).catch(() => []);
  throw new Failure(
    'permission_denied',
    'macOS does not let Deckhand record the screen. Ask the user to allow it in System Settings, Privacy & Security, Screen Recording, and to restart Deckhand.',
  );
}

async function captureDisplays(): Promise<NativeImage> {
  const displays = screen.getAllDisplays();
  // At the largest scale, displays of different scales cannot overlap.
  const scale = Math.max(...displays.map((display) => display.scaleFactor));
  const tiles = [];
  for (const [index, display] of displays.entries()) {
    const sources = await desktopCapturer.getSources({
      types: ['screen'],
      thumbnailSize: pixelsOf(display),
    });
    // Not every system says which display a source shows.
    const source = sources.find((each) => each.display_id === String(display.id)) ?? sources[index];
    if (!source && index > 0) continue;
    const image = requirePicture(source?.thumbnail, 'the screen');
    if (displays.length === 1) return image;
    const [x, y] = [Math.round(display.bounds.x * scale), Math.round(display.bounds.y * scale)];
    tiles.push({ x, y, ...image.getSize(), pixels: image.toBitmap() });
  }
  const { pixels, width, height } = stitch(tiles);
  return nativeImage.createFromBitmap(pixels, { width, height });
}

async function captureWindow(wanted: string): Promise<{ image: NativeImage; title: string }> {
  const windows = await desktopCapturer.getSources({
    types: ['window'],
    thumbnailSize: { width: 0, height: 0 },
  });
  const matches = windows.filter(({ name }) => name.toLowerCase().includes(wanted.toLowerCase()));
  const found = matches.find(({ name }) => name.length === wanted.length) ?? matches[0];
  if (!found) {
    const titles = windows.map(({ name }) => JSON.stringify(name)).join(', ') || 'none';
    throw new Failure(
      'not_found',
      `No window has "${wanted}" in its title. The visible ones: ${titles}.`,
    );
  }
  // Electron scales each picture to the size that is asked for, and does not tell the true one.
  const thumbnailSize = await windowSize(Number(found.id.split(':')[1]));
  const sources = await desktopCapturer.getSources({ types: ['window'], thumbnailSize });
  const picture = sources.find(({ id }) => id === found.id)?.thumbnail;
  return { image: requirePicture(picture, `the window "${found.name}"`), title: found.name };
}

function pixelsOf({ size, scaleFactor }: Display): Size {
  return {
    width: Math.round(size.width * scaleFactor),
    height: Math.round(size.height * scaleFactor),
  };
}

function requirePicture(image: NativeImage | undefined, subject: string): NativeImage {
  if (image && !image.isEmpty()) return image;
  throw new Failure(
    'failed',
    `The system gave no picture of ${subject}. Ask the user to unlock the screen, restore the window, or allow screen sharing.`,
  );
}
