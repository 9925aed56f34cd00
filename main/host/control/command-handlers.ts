import type { commandMethods } from '../../contract/control/commands.ts';
import type { Handlers } from '../../contract/control/method.ts';
import { runningFirst } from '../../core/exec/jobs/jobs.ts';
import { readRawOutput } from '../../core/exec/jobs/read-raw-output.ts';
import type { Services } from '../wiring/services.ts';

export function commandHandlers(services: Services): Handlers<typeof commandMethods> {
  const { jobs, locks, screenshotGrants } = services;
  return {
    listJobs: () => runningFirst(jobs.list()).map((job) => jobs.summarize(job)),
    readJobOutput: ({ id, ...reading }) => readRawOutput(jobs.get(id), reading),
    sendJobInput: ({ id, text }) => jobs.get(id).send({ input: text }),
    resizeJob: ({ id, columns, rows }) => jobs.get(id).send({ columns, rows }),
    async killJob({ id }) {
      await jobs.get(id).kill('the user');
    },
    killAllJobs: () => jobs.killAll(jobs.running, 'the user'),
    listLocks: () => locks.list(),
    forceReleaseLock: ({ name, id }) => locks.forceRelease(name, id),
    listScreenshotAccess: () => screenshotGrants.list(),
    revokeScreenshots: ({ client }) => screenshotGrants.forget(client),
  };
}
