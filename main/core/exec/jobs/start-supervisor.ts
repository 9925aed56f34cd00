import { waitAtMost } from '../../../platform/async.ts';
import { Failure } from '../../../platform/errors.ts';
import { startOwnScript } from '../../../platform/own-script.ts';
import type { JobSpec, StartedJob, StartReply } from './protocol.ts';

const startTimeoutMs = 30_000;

/** Unless `keep` stores the job, the supervisor kills it, so no job runs unrecorded. */
export async function startSupervisor<Kept>(
  script: string,
  spec: JobSpec,
  keep: (started: StartedJob) => Kept,
): Promise<Kept> {
  const child = startOwnScript(script, {
    engineFlags: ['--max-semi-space-size=1'],
    cwd: spec.folder,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    detached: true,
  });
  child.unref();
  const answered = new Promise<StartReply | undefined>((resolve) => {
    child.once('message', (answer) => resolve(answer as StartReply));
    for (const event of ['error', 'disconnect']) child.on(event, () => resolve(undefined));
  });
  try {
    if (child.connected) child.send(spec);
    const answer = await waitAtMost(answered, startTimeoutMs);
    if (!answer) throw new Failure('failed', `The job's supervisor (${script}) did not start.`);
    if ('failure' in answer) throw new Failure(answer.failure.code, answer.failure.message);
    const kept = keep(answer);
    await new Promise((resolve) => child.send('kept', resolve));
    return kept;
  } finally {
    if (child.connected) child.disconnect();
  }
}
