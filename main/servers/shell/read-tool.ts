import path from 'node:path';
import { z } from 'zod';
import type { StepContext, StepResult } from '../../core/files/batches/batch.ts';
import {
  fixedExcerpt,
  heading,
  linesThatFit,
  splitRange,
  type Excerpt,
} from '../../core/files/reading/excerpt.ts';
import { readingsOf, type PathContext, type Reading } from '../../core/files/reading/read-path.ts';
import { TimeSlice } from '../../platform/async.ts';
import { toFailure, type Failure } from '../../platform/errors.ts';
import { isInside } from '../../platform/paths.ts';
import { maxBytesField, pathField } from '../fields.ts';
import { defaultResultBytes, minShare, shareRoom } from '../fit-result.ts';
import { defineTool, textResult, type Call, type Tool, type ToolResult } from '../tool.ts';
import { authorizeFile, ownLog, type FileAccess } from './authorize.ts';
import { runOneStep } from './run-one-step.ts';
import type { ShellServices } from './shell-services.ts';

/** Below what a client takes in one message. */
const maxImageChars = 8_000_000;
const maxUnreadBytes = 600;

export function readTool(services: ShellServices): Tool {
  return defineTool({
    name: 'read_files',
    title: 'Read files',
    description:
      'Read many files at once, with line numbers. A path may end in a range: a.ts:120-200, or app.log:-50 for the end. A folder gives its tree, a glob its files. Also images, notebooks and PDFs (the range is pages).',
    annotations: { readOnlyHint: true },
    input: z.strictObject({
      paths: z.array(pathField).min(1).max(512),
      max_bytes: maxBytesField,
      encoding: z.string().max(40).optional(),
    }),
    access: ({ paths }, call) => authorizePaths(services, paths, call),
    async run(args, access, { signal }) {
      const { paths, max_bytes: treeBytes, encoding } = args;
      let result = textResult('');
      const run = async ({ draft }: StepContext): Promise<StepResult> => {
        const context = {
          draft,
          signal,
          services,
          encoding,
          treeBytes,
          maxBytes: treeBytes ?? defaultResultBytes,
        };
        result = await readAll(paths, context);
        return { rows: [{ path: paths[0] ?? '', count: paths.length }] };
      };
      const claims = paths.map((each) => splitRange(each).name);
      await runOneStep(
        services,
        access,
        { tool: 'read_files', args, isChanging: false, claims, run },
        signal,
      );
      return result;
    },
  });
}

/** Asks for the folder of the first path. A later one that is out of reach fails by itself. */
async function authorizePaths(
  services: ShellServices,
  paths: string[],
  call: Call,
): Promise<FileAccess> {
  const { access } = services;
  const { caller, signal } = call;
  const { name } = splitRange(paths[0] ?? '');
  const log = paths.length === 1 && ownLog(services, name, call);
  if (log) return log;
  const isElsewhere =
    path.isAbsolute(name) &&
    !(
      caller.project &&
      isInside(caller.project, name) &&
      access.hasLevel(caller, caller.workingFolder, 'read')
    );
  const first =
    isElsewhere && (await authorizeFile(services, name.replace(/[^/\\]*\*.*/s, ''), 'read', call));
  if (first && paths.every((each) => path.isAbsolute(each))) return first;
  const guard = await access.authorize(caller, { level: 'read', purpose: `read ${name}` }, signal);
  return { guard, filePath: guard.root };
}

async function readAll(paths: string[], context: PathContext): Promise<ToolResult> {
  const failures: Failure[] = [];
  const failed = (name: string, error: unknown): Excerpt => {
    context.signal.throwIfAborted();
    const failure = toFailure(error, name);
    failures.push(failure);
    return fixedExcerpt(`${heading(name, `error: ${failure.code}`)}${failure.message}\n`);
  };
  const readings: Reading[] = [];
  for (const given of paths)
    readings.push(
      ...(await readingsOf(given, context).catch((error: Error) => [
        { name: given, read: () => Promise.reject(error) },
      ])),
    );

  const excerpts: Excerpt[] = [];
  const timeSlice = new TimeSlice();
  let [leastBytes, imageChars] = [0, 0];
  for (const reading of readings) {
    const excerpt = await reading.read().catch((error: unknown) => failed(reading.name, error));
    if ((imageChars += excerpt.image?.data.length ?? 0) > maxImageChars) break;
    excerpts.push(excerpt);
    if ((leastBytes += Math.min(excerpt.size, minShare)) > context.maxBytes) break;
    if (timeSlice.isDue) await timeSlice.yieldIfDue();
  }
  if (failures[0] && readings.length === 1) throw failures[0];

  const sizes = excerpts.map(({ size }) => size);
  const mayLeaveSome =
    readings.length > excerpts.length || leastBytes > context.maxBytes - readings.length;
  const shares = shareRoom(sizes, context.maxBytes - (mayLeaveSome ? maxUnreadBytes : 0));
  const shown = excerpts.filter((_, index) => shares[index]);
  const text =
    shown.map((excerpt, index) => excerpt.render(shares[index] ?? 0)).join('') +
    describeUnread(readings.slice(shown.length));
  return {
    content: [
      { type: 'text', text },
      ...shown.flatMap(({ image }) => (image ? { type: 'image' as const, ...image } : [])),
    ],
    ...(failures.length === readings.length && { isError: true }),
  };
}

function describeUnread(readings: Reading[]): string {
  if (readings.length === 0) return '';
  const names = linesThatFit(
    readings.map(({ name }) => `${name},`),
    maxUnreadBytes - 100,
  );
  return `[No room for ${readings.length} more. Read them in another call: ${names.join(' ')}${names.length < readings.length ? ' …' : ''}]\n`.replace(
    ',]',
    ']',
  );
}
