import { Failure } from '../failure.ts';
import { startOwnScript } from '../process/start-own-script.ts';
import { waitAtMost } from '../wait.ts';
import type { Accepted, Answer, Assignment } from './protocol.ts';

const startLimitMs = 30_000;

/** The job goes on only once `keep` has returned, so none can run that no host knows of. */
export async function startSupervisor<Kept>(
  script: string,
  assignment: Assignment,
  keep: (accepted: Accepted) => Kept,
): Promise<Kept> {
  const child = await startOwnScript(script, {
    engineFlags: ['--max-semi-space-size=1'],
    cwd: assignment.folder,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    detached: true,
  });
  child.unref();
  const answered = new Promise<Answer | undefined>((resolve) => {
    child.once('message', (answer) => resolve(answer as Answer));
    for (const event of ['error', 'disconnect']) child.on(event, () => resolve(undefined));
  });
  try {
    if (child.connected) child.send(assignment);
    const answer = await waitAtMost(answered, startLimitMs);
    if (!answer) throw new Failure('failed', `The job's supervisor (${script}) did not start.`);
    if ('failure' in answer) throw new Failure(answer.failure.code, answer.failure.message);
    const kept = keep(answer);
    await new Promise((resolve) => child.send('kept', resolve));
    return kept;
  } finally {
    if (child.connected) child.disconnect();
  }
}
