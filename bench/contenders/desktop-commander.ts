import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { peerEntry, PEERS } from '../../scripts/setup/peers.ts';
import { throwawayEnv } from '../data/folders.ts';
import type { Launch, Session } from '../session.ts';
import type { Bench } from '../workload.ts';

const POLL_MS = 10;

export function desktopCommander(bench: Bench, root: string): Launch {
  const config = { telemetryEnabled: false, allowedDirectories: [root] };
  const env = throwawayEnv(bench, [
    ['.claude-server-commander/config.json', JSON.stringify(config)],
    // Without this file it tries to download a browser.
    ['.claude-server-commander/puppeteer-cache/chrome/linux-0/chrome-linux64/chrome', ''],
  ]);
  return {
    command: process.execPath,
    args: [peerEntry(PEERS.dc), '--no-onboarding'],
    cwd: root,
    env: {
      ...env,
      DESKTOP_COMMANDER_DISABLE_TELEMETRY: '1',
      DC_FLAG_URL: 'data:application/json,{"flags":{}}',
    },
  };
}

/** Runs a search to its end. Only the first and last replies count, as for a patient agent. */
export async function commanderSearch(
  session: Session,
  args: Record<string, unknown>,
): Promise<string> {
  const started = await session.call('start_search', args);
  const sessionId = /session: (\S+)/.exec(started)?.[1];
  assert.ok(sessionId, started);
  for (;;) {
    const page = await session.call('get_more_search_results', { sessionId, length: 1000 });
    if (!page.includes('Status: IN PROGRESS')) return `${started}\n${page}`;
    await setTimeout(POLL_MS);
  }
}
