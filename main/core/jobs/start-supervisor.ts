import { spawn } from 'node:child_process';
import { launchScript } from '../../base/app-image.ts';
import { Failure } from '../failure.ts';
import { withholdDescriptors } from '../process/linux-descriptors.ts';
import { waitAtMost } from '../wait.ts';
import type { Accepted, Answer, Assignment } from './protocol.ts';

const startLimitMs = 30_000;

/** The job goes on only once `keep` has returned, so none can run that no host knows of. */
export async function startSupervisor<Kept>(
  script: string,
  assignment: Assignment,
  keep: (accepted: Accepted) => Kept,
): Promise<Kept> {
  await withholdDescriptors();
  const { program, args } = launchScript(script);
  // An AppImage needs PATH to mount itself.
  const { PATH, SystemRoot } = process.env;
  const child = spawn(program, ['--max-semi-space-size=1', ...args], {
    cwd: assignment.folder,
    env: { ELECTRON_RUN_AS_NODE: '1', PATH, SystemRoot },
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    detached: true,
    windowsHide: true,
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
