import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { repository } from '../../scripts/locations.ts';

/** A computer with a throwaway home, and this checkout as the Deckhand that is installed on it. */
export function throwawayComputer({ platform = 'linux', env = {}, ...installed } = {}) {
  const folder = realpathSync(mkdtempSync(path.join(tmpdir(), 'deckhand-')));
  const home = path.join(folder, 'home');
  mkdirSync(home);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const installation = {
    appFolder: repository,
    runtime: process.execPath,
    isElectron: false,
    stateFolder: path.join(folder, 'state'),
    ...installed,
  };
  return { folder, home, computer: { platform, home, env }, installation };
}
