import path from 'node:path';
import { z } from 'zod';
import type { RowData } from '../../core/files/batches/batch.ts';
import type { Draft } from '../../core/files/batches/draft.ts';
import {
  appendText,
  assertNotStale,
  replaceInFile,
  writeText,
} from '../../core/files/batches/edit-file.ts';
import { Failure } from '../../platform/errors.ts';
import { flagField, keyField, lineEndingsField, pathField } from '../fields.ts';
import {
  changedSinceField,
  defineTool,
  jsonResult,
  undoable,
  type Tool,
  type ToolResult,
} from '../tool.ts';
import { authorizeFile, showPath, type FileAccess } from './authorize.ts';
import { runOneStep } from './run-one-step.ts';
import type { ShellServices } from './shell-services.ts';

const commonFields = { encoding: z.string().optional(), idempotency_key: keyField.optional() };

export function fileTools(services: ShellServices): Tool[] {
  async function change(
    request: { tool: string; args: { idempotency_key?: string | undefined }; signal: AbortSignal },
    access: FileAccess,
    work: (draft: Draft) => Promise<RowData>,
  ): Promise<ToolResult> {
    const { tool, args, signal } = request;
    const shown = access.guard.display(access.filePath);
    const { batch, rows, replay, changedSince } = await runOneStep(
      services,
      access,
      {
        tool,
        args,
        isChanging: true,
        run: async ({ draft }) => ({ rows: [{ path: shown, ...(await work(draft)) }] }),
      },
      signal,
    );
    const { step_id: _id, operation: _operation, state: _state, ...fields } = rows[0] ?? {};
    return jsonResult({
      ...fields,
      path: showPath(access, access.filePath),
      details_ref: batch.ref,
      deduplicated: replay && true,
      ...changedSinceField(batch.facts.root, changedSince),
    });
  }

  const writeFile = defineTool({
    name: 'write_file',
    title: 'Write a file',
    description: 'Write or append to a file. Keeps its encoding and line endings. Undoable.',
    annotations: undoable,
    input: z.strictObject({
      path: pathField,
      content: z.string(),
      append: flagField,
      create_dirs: z.boolean().default(true),
      line_endings: lineEndingsField,
      ...commonFields,
    }),
    access: (args, call) => authorizeFile(services, args.path, 'write', call),
    run: (args, access, { signal }) =>
      change({ tool: 'write_file', args, signal }, access, async (draft) => {
        const { filePath } = access;
        const folder = path.dirname(filePath);
        const before = await draft.entryToChange(filePath);
        if (!args.create_dirs && before.kind === 'absent' && draft.kindOf(folder) === 'absent') {
          throw new Failure(
            'not_found',
            `The folder ${folder} does not exist, and create_dirs is false.`,
          );
        }
        if (!args.append) assertNotStale(draft, filePath, before);
        const kept = args.append && before.kind === 'file' ? before.bytes.length : 0;
        const { bytes } = await (args.append ? appendText : writeText)(
          draft,
          filePath,
          args.content,
          args,
        );
        return {
          bytes_written: bytes - kept,
          created: before.kind === 'absent',
          appended: args.append,
        };
      }),
  });

  const editFile = defineTool({
    name: 'edit_file',
    title: 'Edit a file',
    description: 'Replace exact text in a file. It must occur once unless replace_all. Undoable.',
    annotations: undoable,
    input: z.strictObject({
      path: pathField,
      old_text: z.string().min(1),
      new_text: z.string(),
      replace_all: flagField,
      ...commonFields,
    }),
    access: (args, call) => authorizeFile(services, args.path, 'write', call),
    run: (args, access, { signal }) =>
      change({ tool: 'edit_file', args, signal }, access, async (draft) => {
        const count = args.replace_all ? 'all' : 1;
        const edit = {
          pattern: args.old_text,
          replacement: args.new_text,
          count,
          wholeWord: false,
        } as const;
        const { replacements } = await replaceInFile(draft, access.filePath, edit, args.encoding);
        return { replacements };
      }),
  });
  return [writeFile, editFile];
}
