import { join } from 'node:path';
import { waitFor } from '../../scripts/desktop/wait-for.ts';
import { packageFolder } from '../../scripts/setup/npm-package.ts';
import { PEERS } from '../../scripts/setup/peers.ts';
import { runInBackground } from '../background.ts';
import { throwawayEnv } from '../data/folders.ts';
import { fixture } from '../fixture.ts';
import { connect, type Launch, type Session } from '../session.ts';
import type { Bench } from '../workload.ts';

/** Free, because the benchmark has a network namespace to itself. The hub listens on all of it. */
const PORT = 37_373;

/** Starts mcp-hub with these servers, and reaches it through a stdio shim. */
export async function connectHub(
  bench: Bench,
  mcpServers: Record<string, Launch>,
): Promise<Session> {
  const env = throwawayEnv(bench, [['hub.json', JSON.stringify({ mcpServers })]]);
  const entry = join(packageFolder(PEERS.hub), 'dist/cli.js');
  const args = [entry, '--port', String(PORT), '--config', join(env.HOME, 'hub.json')];
  runInBackground(bench, { command: process.execPath, args, env });
  const address = `http://127.0.0.1:${PORT}`;
  await waitFor('mcp-hub to be ready', async () => {
    const health = await fetch(`${address}/api/health`).catch(() => undefined);
    return (await health?.text())?.includes('"state":"ready"');
  });
  return connect(bench, { ...fixture('sse-shim.js', `${address}/mcp`), env });
}
