import { z } from 'zod';
import { notAFile } from '../../core/disk/read-file.ts';
import { statOf } from '../../core/disk/stat.ts';
import { findLockers } from '../../core/exec/process/file-lockers.ts';
import { readProcessTable } from '../../core/exec/process/process-table.ts';
import { notFound } from '../../core/files/batches/draft.ts';
import { boundedInteger, pathField } from '../fields.ts';
import { fitItems } from '../fit-result.ts';
import { defineTool, jsonResult, type Tool } from '../tool.ts';
import { authorizeAnyRoot, authorizeFile } from './authorize.ts';
import type { ShellServices } from './shell-services.ts';

export function inspectionTools(services: ShellServices): Tool[] {
  const processList = defineTool({
    name: 'process_list',
    title: 'List processes',
    description: 'List processes.',
    annotations: { readOnlyHint: true },
    input: z.strictObject({
      name_filter: z.string().optional(),
      max_results: boundedInteger(100, 1000),
    }),
    access: (_args, call) => authorizeAnyRoot(services, 'list processes', call),
    async run({ name_filter: filter = '', max_results: limit }, _grant, { signal }) {
      const wanted = filter.toLowerCase();
      const found = (await readProcessTable('path', signal))
        .filter(({ name, path = '' }) =>
          [name, path].some((text) => text.toLowerCase().includes(wanted)),
        )
        .toSorted((left, right) => right.residentBytes - left.residentBytes);
      const processes = fitItems(
        found.slice(0, limit).map(({ pid, name, path = null, startedAt, residentBytes }) => ({
          pid,
          name,
          path,
          started_at: new Date(startedAt).toISOString(),
          working_set_bytes: residentBytes,
        })),
      );
      return jsonResult({ processes, truncated: processes.length < found.length });
    },
  });

  const fileLockers = defineTool({
    name: 'file_lockers',
    title: 'Who has a file open',
    description: 'Processes holding a file open.',
    annotations: { readOnlyHint: true },
    input: z.strictObject({ path: pathField }),
    access: (args, call) => authorizeFile(services, args.path, 'read', call),
    async run(_args, { guard, filePath }, { signal }) {
      guard.check(filePath, 'look');
      const stats = statOf(filePath);
      if (!stats) throw notFound(guard, filePath);
      if (!stats.isFile()) throw notAFile(filePath, stats.isDirectory());
      const all = (await findLockers(filePath, signal)).map(({ pid, name, type }) => ({
        pid,
        app_name: name,
        app_type: type,
      }));
      const lockers = fitItems(all, filePath);
      return jsonResult({
        path: filePath,
        lockers,
        truncated: lockers.length < all.length || undefined,
      });
    },
  });
  return [processList, fileLockers];
}
