import type { commandMethods } from '../../contract/control/commands.ts';
import type { Handlers } from '../../contract/control/method.ts';
import { readRawOutput } from '../../core/jobs/read-raw-output.ts';
import type { Services } from '../services.ts';

export function commandHandlers({ commands }: Services): Handlers<typeof commandMethods> {
  const { jobs, locks, screenshotGrants, history } = commands;
  return {
    listJobs: () => jobs.list().map((job) => job.summary),
    readJobOutput: ({ id, ...reading }) => readRawOutput(jobs.get(id), reading),
    sendJobInput: ({ id, text }) => jobs.get(id).tell({ input: text }),
    resizeJob: ({ id, columns, rows }) => jobs.get(id).tell({ columns, rows }),
    async killJob({ id }) {
      await jobs.get(id).kill('the user');
    },
    listLocks: () => locks.list(),
    forceReleaseLock: ({ name }) => locks.release(name),
    listScreenshotAccess: () => screenshotGrants.list(),
    grantScreenshots: ({ client }) => screenshotGrants.answer(client, 'granted'),
    refuseScreenshots: ({ client }) => screenshotGrants.answer(client, 'refused'),
    revokeScreenshots: ({ client }) => screenshotGrants.forget(client),
    listCommands: (page) => history.list(page),
  };
}
