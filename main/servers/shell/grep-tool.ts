import path from 'node:path';
import { z } from 'zod';
import { Gate } from '../../core/access/gate.ts';
import { realPathOf } from '../../core/access/paths.ts';
import { grepPath, type PathMatches } from '../../core/search/grep-path.ts';
import { boundedInteger, flagField, globField, pathField, searchPatternField } from '../fields.ts';
import { type Call, defineTool, jsonResult, type Tool } from '../tool.ts';
import { enterFile, type FileGrant } from './enter.ts';
import { fitItems } from './fit-result.ts';
import { runOneStep } from './run-one-step.ts';
import type { ShellServices } from './shell-services.ts';

const maxSkippedShown = 5;

export function grepTool(services: ShellServices): Tool {
  return defineTool({
    name: 'grep_files',
    description:
      'Regex search of a file, folder or log (absolute path). Skips build folders and binaries.',
    annotations: { readOnlyHint: true },
    input: z.strictObject({
      pattern: searchPatternField,
      path: pathField,
      glob: globField.optional(),
      case_sensitive: flagField,
      max_results: boundedInteger(200, 1000),
      context_lines: boundedInteger(0, 5, 0),
    }),
    access: async (args, call) =>
      ownLog(services, args.path, call) ?? enterFile(services, args.path, 'read', call),
    async run(args, grant, { signal }) {
      const {
        pattern,
        glob,
        case_sensitive: isCaseSensitive,
        max_results: limit,
        context_lines: context,
      } = args;
      const query = { place: grant.place, pattern, glob, isCaseSensitive, limit, context };
      let found: PathMatches = { hits: [], isTruncated: false, skipped: [], filesSearched: 0 };
      await runOneStep(
        services,
        grant,
        {
          tool: 'grep_files',
          args,
          isChanging: false,
          async run({ draft }) {
            found = await grepPath(query, { draft, signal, scratchFolder: services.scratchFolder });
            return {
              rows: [
                { path: grant.gate.show(grant.place), query: pattern, count: found.hits.length },
              ],
            };
          },
        },
        signal,
      );

      const skipped = found.skipped.slice(0, maxSkippedShown);
      const all = found.hits.map(({ file, line, text, before, after }) => ({
        file,
        line_number: line,
        line: text,
        before,
        after,
      }));
      const matches = fitItems(all, skipped);
      return jsonResult({
        matches,
        files_scanned: found.filesSearched,
        truncated: found.isTruncated || matches.length < all.length,
        ...(skipped.length > 0 && { skipped }),
      });
    },
  });
}

/** Logs lie in the state folder, which is closed to tools. This gate opens on one of them alone. */
function ownLog(
  { runner, jobs }: ShellServices,
  given: string,
  { caller }: Call,
): FileGrant | undefined {
  if (!path.isAbsolute(given) || !/\.log(\.\d+)?$/.test(given)) return undefined;
  const place = realPathOf(given);
  if (!runner.isOutputOf(caller, place) && !jobs.isLogFor(caller, place)) return undefined;
  const folder = path.dirname(place);
  const gate = new Gate(caller, folder, {
    rootAt: (each) =>
      each === place || each === folder
        ? { path: folder, level: 'read', shared: false, scopes: [] }
        : undefined,
    isSecret: () => false,
  });
  return { gate, place };
}
