// The entry of a job's supervisor: a detached process that outlives the host that started it.
import { once } from 'node:events';
import type { JobSpec, StartReply } from '../core/exec/jobs/protocol.ts';
import { Supervisor } from '../core/exec/supervisor/supervisor.ts';
import { toFailure } from '../platform/errors.ts';

async function main(): Promise<void> {
  const hostLeft = once(process, 'disconnect');
  const [spec] = (await once(process, 'message')) as [JobSpec];
  const supervisor = new Supervisor(spec);
  const { started, finished } = await supervisor.start();
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) {
    process.on(signal, () => supervisor.kill(`a ${signal} to its supervisor`));
  }

  const kept = once(process, 'message').then(() => true);
  await answer(started);
  const isKept = await Promise.race([kept, hostLeft.then(() => false)]);
  if (!isKept) supervisor.kill('a host that could not record it');
  await finished;
}

function answer(message: StartReply): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, resolve));
}

void main()
  .catch((error: unknown) => {
    const { code, message } = toFailure(error);
    return answer({ failure: { code, message } });
  })
  .finally(() => process.exit());
