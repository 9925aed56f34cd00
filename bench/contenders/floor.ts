import { rgPath } from '@vscode/ripgrep';
import { packagedApp } from '../../scripts/locations.ts';
import { throwawayEnv } from '../data/folders.ts';
import { fixturePath } from '../fixture.ts';
import { connect, type Launch } from '../session.ts';
import type { Bench } from '../workload.ts';
import type { Runtime } from './deckhand.ts';

/** The least that a stdio server can be, on either runtime. */
export function bareServer(bench: Bench, runtime: Runtime): Launch {
  return {
    command: runtime === 'node' ? process.execPath : packagedApp.executable,
    args: [fixturePath('bare-server.cjs')],
    env: { ...throwawayEnv(bench), ELECTRON_RUN_AS_NODE: '1' },
  };
}

/**
 * The bundled ripgrep, unsorted, with its output drained. The bare server spawns it, because a
 * spawn from a process as large as this one takes milliseconds longer.
 */
export async function ripgrep(
  bench: Bench,
  cwd: string,
  args: string[],
): Promise<() => Promise<string>> {
  const session = await connect(bench, bareServer(bench, 'node'));
  return () => session.call('run', { program: rgPath, args: ['--no-config', ...args], cwd });
}
