import path from 'node:path';
import { z } from 'zod';
import { PathGuard } from '../../core/access/path-guard.ts';
import { grepPath, type PathMatches } from '../../core/files/search/grep-path.ts';
import { realPathOf } from '../../platform/paths.ts';
import { boundedInteger, flagField, globField, pathField, searchPatternField } from '../fields.ts';
import { fitItems } from '../fit-result.ts';
import { defineTool, jsonResult, type Call, type Tool } from '../tool.ts';
import { authorizeFile, type FileAccess } from './authorize.ts';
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
      ownLog(services, args.path, call) ?? authorizeFile(services, args.path, 'read', call),
    async run(args, access, { signal }) {
      const {
        pattern,
        glob,
        case_sensitive: isCaseSensitive,
        max_results: limit,
        context_lines: contextLines,
      } = args;
      const query = {
        filePath: access.filePath,
        pattern,
        glob,
        isCaseSensitive,
        limit,
        contextLines,
      };
      let found: PathMatches = { hits: [], isTruncated: false, skipped: [], filesSearched: 0 };
      await runOneStep(
        services,
        access,
        {
          tool: 'grep_files',
          args,
          isChanging: false,
          async run({ draft }) {
            found = await grepPath(query, { draft, signal, scratchFolder: services.scratchFolder });
            return {
              rows: [
                {
                  path: access.guard.display(access.filePath),
                  query: pattern,
                  count: found.hits.length,
                },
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
): FileAccess | undefined {
  if (!path.isAbsolute(given) || !/\.log(\.\d+)?$/.test(given)) return undefined;
  const filePath = realPathOf(given);
  if (!runner.isOutputOf(caller, filePath) && !jobs.isLogFor(caller, filePath)) return undefined;
  const folder = path.dirname(filePath);
  const guard = new PathGuard(caller, folder, {
    rootAt: (each) =>
      each === filePath || each === folder ? { path: folder, level: 'read' } : undefined,
    isSecret: () => false,
  });
  return { guard, filePath };
}
