import { randomInt } from 'node:crypto';
import { execaSync } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { connectControl } from '../../main/ipc/control-client.ts';
import { approvedProject } from './world.ts';

/** A `sleep` whose length is its own, so that `count` finds its processes and no others. */
export function uniqueSleep() {
  const command = `sleep 100.${randomInt(1e9, 2e9)}`;
  const count = () =>
    execaSync('ps', ['-axo', 'args='])
      .stdout.split('\n')
      .filter((line) => line === command).length;
  return { command, count };
}

/** Children that hide: one ignores SIGTERM, one has a new session, one has no environment. */
export function hidingChildren(sleep) {
  const quiet = '>/dev/null 2>&1';
  return `(trap '' TERM; ${sleep} ${quiet} &); (setsid ${sleep} ${quiet} &); (env -i ${sleep} ${quiet} &)`;
}

/** A project where commands may run. Jobs outlive the host, so revoking ends them afterwards. */
export async function commandProject(files = {}, prepare = (_world) => {}) {
  const started = await approvedProject(files, 'full', prepare);
  onTestFinished(async () => {
    await started.world.control('revokeGrants', { folder: started.project }).catch(() => undefined);
  });
  return {
    ...started,
    run: (command, extra) => started.agent.call('shell_run', { command, ...extra }),
  };
}

/** The running host's control API, as the window has it. */
export async function controlOf(world) {
  const remote = await connectControl(world.state);
  onTestFinished(() => remote.close());
  return remote.control;
}

/** Waits until the agent's bridge has a host again. */
export async function reconnected(agent) {
  await expect.poll(async () => (await agent.call('job_list', {})).isError).toBe(false);
}
