import { dirname, join } from 'node:path';
import { electronFlags } from '../../scripts/desktop/electron-flags.ts';
import { waitFor } from '../../scripts/desktop/wait-for.ts';
import { builtCommand, packagedApp } from '../../scripts/locations.ts';
import { ensureElectron } from '../../scripts/setup/electron.ts';
import { runInBackground } from '../background.ts';
import { makeFolder } from '../data/folders.ts';
import { fixture, fixturePath } from '../fixture.ts';
import type { Trial } from '../race.ts';
import { connect, type Session } from '../session.ts';
import type { Bench, Host } from '../workload.ts';
import { prepareDeckhand } from './deckhand.ts';

/** Makes the same trial for both floors. */
type Floors = (trialOf: (session: Session) => Trial) => Record<'floor' | 'desktopFloor', Trial>;

/** The least that each host could do: bare code inside it, behind a bridge that only passes bytes. */
export async function hostFloors(bench: Bench): Promise<Floors> {
  const headless = await connectInside(bench, 'headless');
  const desktop = await connectInside(bench, 'desktop');
  return (trialOf) => ({ floor: trialOf(headless), desktopFloor: trialOf(desktop) });
}

async function connectInside(bench: Bench, host: Host): Promise<Session> {
  const folder = makeFolder(bench);
  const twin = await prepareDeckhand(bench, host, folder);
  // The packaged binary is fused against preloading, so its archive runs on the plain one.
  const archive = join(dirname(packagedApp.executable), 'resources/app.asar');
  const [command, ...args] =
    host === 'headless'
      ? [process.execPath, builtCommand, 'serve']
      : [(await ensureElectron()).executable, archive, '--background', ...electronFlags];
  runInBackground(bench, {
    command,
    args: ['-r', fixturePath('inside-host.cjs'), ...args],
    env: { ...twin.env, FLOOR_FOLDER: folder },
  });
  await waitFor(`the ${host} floor's host`, () => twin.hostPid().catch(() => false));
  return connect(bench, { ...fixture('bare-relay.cjs', join(folder, 'server')), env: twin.env });
}
