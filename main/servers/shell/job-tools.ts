import { z } from 'zod';
import { defaultShell, invokeShell } from '../../core/exec/commands/interpreters.ts';
import type { Job } from '../../core/exec/jobs/job.ts';
import { waitForJob, waitForQuiet } from '../../core/exec/jobs/wait-for-job.ts';
import { toFailure } from '../../platform/errors.ts';
import { boundedInteger, flagField } from '../fields.ts';
import { defineTool, failureResult, jsonResult, type Call, type Tool } from '../tool.ts';
import { authorizeCommand } from './authorize.ts';
import { checkCursor, jobStatus, type TailOptions } from './job-status.ts';
import {
  commandFields,
  defaultTailLines,
  idFields,
  maxTailLines,
  maxWaitMs,
  patternField,
  tailFields,
  waitFields,
} from './shell-fields.ts';
import type { ShellServices } from './shell-services.ts';

const defaultWaitMs = 10_000;

export function jobTools(services: ShellServices): Tool[] {
  const { jobs } = services;
  const findJob = async (
    args: { job_id: string; cursor?: number | undefined },
    { caller }: Call,
  ): Promise<Job> => {
    const job = jobs.get(args.job_id, caller);
    checkCursor(job, args.cursor);
    return job;
  };

  async function waitAndShow(
    job: Job,
    request: TailOptions & { wait_for?: RegExp | undefined },
    timeoutMs: number,
    { caller, signal }: Call,
  ): Promise<object> {
    const { wait_for: pattern, cursor = 0 } = request;
    const end = await waitForJob(job, { timeoutMs, pattern, cursor }, signal);
    // The user may have withdrawn the access during the wait.
    jobs.get(job.record.id, caller);
    return {
      ...(await jobStatus(jobs, job, request)),
      timed_out: end === 'timed_out',
      matched: pattern && end === 'matched',
    };
  }

  const start = defineTool({
    name: 'job_start',
    title: 'Start a job',
    description:
      'Start a background command that outlives this session. pty: it can take job_input. wait_for: output regex to wait for.',
    annotations: { destructiveHint: true },
    input: z.strictObject({
      ...commandFields,
      name: z.string().max(200).optional(),
      pty: flagField,
      ...waitFields,
    }),
    access: (args, call) => authorizeCommand(services, { ...args, job: { pty: args.pty } }, call),
    async run(
      { command, shell = defaultShell, name = null, pty, wait_for, wait_ms },
      access,
      call,
    ) {
      const invocation = invokeShell(shell, command, access.environment, access.cwd);
      const job = await jobs.start(
        { ...access, ...invocation },
        { name, command, shell, pty },
        call.signal,
      );
      const { stdout, stderr, combined, exit } = job.files;
      const { id, pid } = job.summary;
      const started = {
        job_id: id,
        pid,
        name,
        log_paths: { stdout, stderr, combined },
        exit_marker: exit,
      };
      if (!wait_for && wait_ms === undefined) return jsonResult(started);
      return waitAndShow(
        job,
        { tail_lines: defaultTailLines, wait_for },
        wait_ms ?? defaultWaitMs,
        call,
      ).then(
        (status) => jsonResult({ ...started, ...status }),
        // The job runs on, so its id must not be lost with the wait.
        (error: unknown) => failureResult(toFailure(error), started),
      );
    },
  });

  const status = defineTool({
    name: 'job_status',
    title: 'Job status',
    description:
      "A job's state and last output. job_id may be its name. Pass back cursor to get only what is new.",
    annotations: { readOnlyHint: true },
    input: z.strictObject({ ...idFields, ...tailFields }),
    access: findJob,
    run: async (args, job) => jsonResult(await jobStatus(jobs, job, args)),
  });

  const wait = defineTool({
    name: 'job_wait',
    title: 'Wait for a job',
    description: 'Wait until a job ends, or its output after cursor matches wait_for.',
    annotations: { readOnlyHint: true },
    input: z.strictObject({
      ...idFields,
      timeout_ms: boundedInteger(60_000, maxWaitMs, 0),
      wait_for: patternField,
      ...tailFields,
    }),
    access: findJob,
    run: async (args, job, call) => jsonResult(await waitAndShow(job, args, args.timeout_ms, call)),
  });

  const input = defineTool({
    name: 'job_input',
    title: 'Type into a job',
    description:
      'Type into a pty job (\\r is Enter, \\u0003 Ctrl-C) and get the output that follows.',
    annotations: { destructiveHint: true },
    input: z.strictObject({ ...idFields, text: z.string().min(1).max(65_536), ...waitFields }),
    access: findJob,
    async run({ text, wait_for, wait_ms }, job, call) {
      const request = { tail_lines: maxTailLines, cursor: job.text().cursor, wait_for };
      job.send({ input: text });
      if (wait_for || wait_ms !== undefined) {
        return jsonResult(await waitAndShow(job, request, wait_ms ?? defaultWaitMs, call));
      }
      const isQuiet = await waitForQuiet(job, defaultWaitMs, call.signal);
      return jsonResult({ ...(await waitAndShow(job, request, 0, call)), timed_out: !isQuiet });
    },
  });

  const kill = defineTool({
    name: 'job_kill',
    title: 'Kill a job',
    description: 'Kill a job and its children.',
    annotations: { openWorldHint: false, idempotentHint: true },
    input: z.strictObject(idFields),
    access: findJob,
    async run(_args, job, { caller }) {
      const killed = await job.kill(caller.client);
      const { running, exitCode } = job.summary;
      return jsonResult({ job_id: job.record.id, killed, running, exit_code: exitCode });
    },
  });

  return [start, status, wait, input, kill];
}
