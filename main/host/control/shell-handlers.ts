import type { jobMethods } from '../../contract/control/jobs.ts';
import type { lockMethods } from '../../contract/control/locks.ts';
import type { Handlers } from '../../contract/control/method.ts';
import type { screenshotMethods } from '../../contract/control/screenshots.ts';
import { runningFirst } from '../../core/exec/jobs/jobs.ts';
import { readRawOutput } from '../../core/exec/jobs/read-raw-output.ts';
import type { Services } from '../wiring/services.ts';

export function shellHandlers(
  services: Services,
): Handlers<typeof jobMethods & typeof lockMethods & typeof screenshotMethods> {
  const { jobs, locks, screenshotGrants } = services;
  return {
    listJobs: () => runningFirst(jobs.list()).map((job) => jobs.summarize(job)),
    readJobOutput: ({ id, ...reading }) => readRawOutput(jobs.get(id), reading),
    sendJobInput: ({ id, text }) => jobs.get(id).send({ input: text }),
    resizeJob: ({ id, columns, rows }) => jobs.get(id).send({ columns, rows }),
    async killJob({ id }) {
      const job = jobs.get(id);
      await job.kill('the user');
      return jobs.summarize(job);
    },
    killAllJobs: () => jobs.killAll(jobs.running, 'the user'),
    listLocks: () => locks.list(),
    forceReleaseLock: ({ name, id }) => locks.forceRelease(name, id),
    listScreenshotAccess: () => screenshotGrants.list(),
    revokeScreenshots: ({ client }) => screenshotGrants.forget(client),
  };
}
