import { join } from 'node:path';
import { execa } from 'execa';
import { withControl } from '../../main/host/with-control.ts';
import { waitFor } from '../../scripts/desktop/wait-for.ts';
import { runInBackground } from '../background.ts';
import { makeFolder, throwawayEnv } from '../data/folders.ts';
import { measureCall, thrice, type ScaleCase } from './case.ts';

const TITLE = 'Photograph';

/** The picture is a plasma, which compresses as badly as a wallpaper does. */
export const screenshots: ScaleCase = async (stage) => {
  const { bench, host, deckhand, times } = stage;
  if (host === 'headless') return;
  const [width, height] = times === 1 ? [1138, 632] : [3600, 2000];
  const picture = join(makeFolder(bench), 'picture.ppm');
  const drawing = `-size 900x500 -seed 1 plasma: -resize ${width}x${height}! -depth 8`;
  await execa('convert', [...drawing.split(' '), picture]);

  await using cleanUp = new AsyncDisposableStack();
  const env = { ...throwawayEnv(bench), ...bench.desktopEnv };
  const args = ['-title', TITLE, '-geometry', '+50+50', picture];
  runInBackground({ ...bench, cleanUp }, { command: 'display', args, env });
  await execa('xdotool', ['search', '--sync', '--onlyvisible', '--name', TITLE], { env });
  const asking = stage.session.call('screenshot', {});
  // The grant lasts into the second stage.
  if (times === 1)
    await withControl(deckhand.env.DECKHAND_HOME, async (control) => {
      const findRequest = async () => (await control('status', {})).requests[0];
      await control('allowRequest', { id: (await waitFor('the request', findRequest)).id });
    });
  await asking;

  await thrice(async () => {
    await measureCall(
      stage,
      '`screenshot` of a window with a photograph of 7 megapixels',
      'screenshot',
      { window_title: TITLE },
      new RegExp(`"width":${width},"height":${height}`),
    );
    await measureCall(stage, 'The 4K screen around it', 'screenshot', {}, /"width":3840/);
  });
};
