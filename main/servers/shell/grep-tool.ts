import path from 'node:path';
import { z } from 'zod';
import type { StepContext, StepResult } from '../../core/files/batches/batch.ts';
import { explainEmptySearch } from '../../core/files/search/explain-empty.ts';
import { findLines } from '../../core/files/search/find-lines.ts';
import { areaOf } from '../../core/files/search/search-area.ts';
import {
  boundedInteger,
  flagField,
  globField,
  maxContextLines,
  pathField,
  searchPatternField,
} from '../fields.ts';
import { fitItems } from '../fit-result.ts';
import { defineTool, jsonResult, type Tool } from '../tool.ts';
import { authorizeFile, ownLog, showPath } from './authorize.ts';
import { runOneStep } from './run-one-step.ts';
import type { ShellServices } from './shell-services.ts';

const maxSkippedShown = 5;

export function grepTool(services: ShellServices): Tool {
  return defineTool({
    name: 'grep_files',
    title: 'Search files',
    description:
      'Regex search of the project, or of a folder, file or log. Skips what git ignores, and binaries.',
    annotations: { readOnlyHint: true },
    input: z.strictObject({
      pattern: searchPatternField,
      path: pathField.optional(),
      glob: globField.optional(),
      case_sensitive: flagField,
      include_ignored: flagField,
      max_results: boundedInteger(200, 1000),
      context_lines: boundedInteger(0, maxContextLines, 0),
    }),
    async access({ path: given }, call) {
      const { project, workingFolder, namedFolders } = call.caller;
      const isInProject =
        project &&
        namedFolders.length === 0 &&
        services.access.hasLevel(call.caller, project, 'read');
      const target = given ?? ((isInProject && path.relative(workingFolder, project)) || '.');
      return ownLog(services, target, call) ?? authorizeFile(services, target, 'read', call);
    },
    async run(args, access, { signal }) {
      const {
        pattern,
        case_sensitive: isCaseSensitive,
        max_results: limit,
        context_lines: contextLines,
      } = args;
      let result = {};
      const run = async (context: StepContext): Promise<StepResult> => {
        const area = areaOf({ ...args, path: access.filePath }, context, services);
        const found = await findLines(area, {
          patterns: [pattern],
          isRegex: true,
          isCaseSensitive,
          limit,
          contextLines,
          countsFiles: true,
        });
        const skipped = found.skipped.slice(0, maxSkippedShown);
        const all = found.hits.map(({ file, line, text, before, after }) => ({
          file: showPath(access, path.join(area.roots[0] ?? '', file)),
          line_number: line,
          line: text,
          before,
          after,
        }));
        const matches = fitItems(all, skipped);
        result = {
          matches,
          files_scanned: found.filesSearched,
          truncated: found.isTruncated || matches.length < all.length,
          ...(skipped.length > 0 && { skipped }),
          ...(all.length === 0 && { note: explainEmptySearch(area) }),
        };
        return {
          rows: [
            { path: access.guard.display(access.filePath), query: pattern, count: all.length },
          ],
        };
      };
      await runOneStep(
        services,
        access,
        { tool: 'grep_files', args, isChanging: false, claims: [], run },
        signal,
      );
      return jsonResult(result);
    },
  });
}
