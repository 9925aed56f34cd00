import type { commandMethods } from '../../contract/control/commands.ts';
import type { Handlers } from '../../contract/control/method.ts';
import { readRawOutput } from '../../core/exec/jobs/read-raw-output.ts';
import type { Services } from '../wiring/services.ts';

export function commandHandlers(services: Services): Handlers<typeof commandMethods> {
  const { jobs, locks, screenshotGrants, commandHistory } = services;
  return {
    listJobs: () => jobs.list().map((job) => job.summary),
    readJobOutput: ({ id, ...reading }) => readRawOutput(jobs.get(id), reading),
    sendJobInput: ({ id, text }) => jobs.get(id).send({ input: text }),
    resizeJob: ({ id, columns, rows }) => jobs.get(id).send({ columns, rows }),
    async killJob({ id }) {
      await jobs.get(id).kill('the user');
    },
    listLocks: () => locks.list(),
    forceReleaseLock: ({ name }) => locks.release(name),
    listScreenshotAccess: () => screenshotGrants.list(),
    grantScreenshots: ({ client }) => screenshotGrants.answer(client, 'granted'),
    refuseScreenshots: ({ client }) => screenshotGrants.answer(client, 'refused'),
    revokeScreenshots: ({ client }) => screenshotGrants.forget(client),
    listCommands: (page) => commandHistory.list(page),
  };
}
