import { z } from 'zod';
import { notFound } from '../../core/files/draft.ts';
import { statOf } from '../../core/files/entry.ts';
import { notAFile } from '../../core/files/read-file.ts';
import { findLockers } from '../../core/process/file-lockers.ts';
import { readProcessTable } from '../../core/process/process-table.ts';
import { boundedInteger, pathField } from '../fields.ts';
import { defineTool, jsonResult, type Tool } from '../tool.ts';
import { enterAnywhere, enterFile } from './enter.ts';
import { fitItems } from './fit-result.ts';
import type { ShellServices } from './shell-services.ts';

export function inspectionTools(services: ShellServices): Tool[] {
  const processList = defineTool({
    name: 'process_list',
    description: 'List processes.',
    annotations: { readOnlyHint: true },
    input: z.strictObject({
      name_filter: z.string().optional(),
      max_results: boundedInteger(100, 1000),
    }),
    access: (_args, call) => enterAnywhere(services, call),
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
    description: 'Processes holding a file (absolute path) open.',
    annotations: { readOnlyHint: true },
    input: z.strictObject({ path: pathField }),
    access: (args, call) => enterFile(services, args.path, 'read', call),
    async run(_args, { gate, place }, { signal }) {
      gate.check(place, 'look');
      const stats = statOf(place);
      if (!stats) throw notFound(gate, place);
      if (!stats.isFile()) throw notAFile(place, stats.isDirectory());
      const all = (await findLockers(place, signal)).map(({ pid, name, type }) => ({
        pid,
        app_name: name,
        app_type: type,
      }));
      const lockers = fitItems(all, place);
      return jsonResult({
        path: place,
        lockers,
        truncated: lockers.length < all.length || undefined,
      });
    },
  });
  return [processList, fileLockers];
}
