import { z } from 'zod';
import type { Job } from '../../core/exec/jobs/job.ts';
import { runningFirst } from '../../core/exec/jobs/jobs.ts';
import { clipAround } from '../../platform/strings.ts';
import { fitItems } from '../fit-result.ts';
import { defineTool, jsonResult, type Tool } from '../tool.ts';
import { jobIdentity } from './job-status.ts';
import type { ShellServices } from './shell-services.ts';

const maxListedCommandChars = 200;

export function jobListTool({ jobs }: ShellServices): Tool {
  return defineTool({
    name: 'job_list',
    title: 'List jobs',
    description: 'List jobs, newest first.',
    annotations: { readOnlyHint: true },
    input: z.strictObject({}),
    access: async (_args, { caller }) => jobs.list(caller),
    run(_args, reached) {
      const rowOf = (job: Job): object => {
        const { command, cwd, client } = job.summary;
        return {
          ...jobIdentity(job),
          command: clipAround(command, 0, maxListedCommandChars),
          cwd,
          client,
        };
      };
      // When not all fit, finished jobs make way for running ones.
      const byWorth = runningFirst(reached);
      const shown = new Set(byWorth.slice(0, fitItems(byWorth.map(rowOf)).length));
      const rows = reached.filter((job) => shown.has(job)).map(rowOf);
      return jsonResult({ jobs: rows, truncated: rows.length < reached.length || undefined });
    },
  });
}
