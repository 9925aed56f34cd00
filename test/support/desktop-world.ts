import { onTestFinished } from 'vitest';
import { startDesktop } from './desktop.ts';
import { createWorld } from './world.ts';

/** A world with a private desktop, so that its bridges start the real tray app. */
export async function desktopWorld(options = {}) {
  const desktop = await startDesktop();
  onTestFinished(() => desktop.stop());
  const { ELECTRON_OVERRIDE_DIST_PATH } = process.env;
  const env = {
    ...desktop.env,
    DECKHAND_HEADLESS: '',
    ELECTRON_OVERRIDE_DIST_PATH,
    ...options.env,
  };
  return { desktop, world: createWorld({ ...options, env }) };
}
