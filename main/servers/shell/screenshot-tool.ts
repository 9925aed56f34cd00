import { z } from 'zod';
import { writeBytes } from '../../core/files/batches/edit-file.ts';
import { waitAtMost } from '../../platform/async.ts';
import { Failure } from '../../platform/errors.ts';
import { pathField } from '../fields.ts';
import { defineTool, jsonResult, undoable, type Tool } from '../tool.ts';
import { authorizeFile, type FileAccess } from './authorize.ts';
import { runOneStep } from './run-one-step.ts';
import type { ShellServices } from './shell-services.ts';

const captureTimeoutMs = 30_000;

const input = z
  .strictObject({
    target: z.enum(['screen', 'window']).optional(),
    window_title: z.string().min(1).max(500).optional(),
    output_path: pathField.regex(/\.png$/i, 'must end in .png').optional(),
  })
  .refine(
    (args) => args.target !== 'window' || args.window_title,
    'target "window" needs a window_title',
  );

export function screenshotTool(services: ShellServices): Tool {
  const { capture, screenshotGrants, screenshots } = services;

  async function save(
    png: Buffer,
    output: FileAccess | undefined,
    signal: AbortSignal,
  ): Promise<string> {
    if (!output) return screenshots.save(png);
    const { guard, filePath } = output;
    await runOneStep(
      services,
      output,
      {
        tool: 'screenshot',
        args: {},
        isChanging: true,
        run: async ({ draft }) => ({
          rows: [{ path: guard.display(filePath), ...(await writeBytes(draft, filePath, png)) }],
        }),
      },
      signal,
    );
    return filePath;
  }

  return defineTool({
    name: 'screenshot',
    title: 'Screenshot',
    description: 'Capture the screen, or a window by part of its title. output_path: a .png.',
    annotations: undoable,
    input,
    async access({ output_path: file, window_title: title }, call) {
      if (!capture) {
        throw new Failure(
          'unsupported',
          'Deckhand is running without a desktop, so it cannot take screenshots. Ask the user to open the app, with `deckhand`, on a machine with a display.',
        );
      }
      const output =
        file === undefined ? undefined : await authorizeFile(services, file, 'write', call);
      await screenshotGrants.require(
        call.caller,
        title ? `the window "${title}"` : 'the screen',
        call.signal,
      );
      return { output, take: capture };
    },
    async run(
      { window_title: wanted, target = wanted ? 'window' : 'screen' },
      { output, take },
      { caller, signal },
    ) {
      const picture = await waitAtMost(
        take(target === 'window' ? wanted : undefined, signal),
        captureTimeoutMs,
        signal,
      );
      if (!picture) {
        throw new Failure(
          'timeout',
          'The system gave no picture. Ask the user to answer its dialog about sharing the screen.',
        );
      }
      screenshotGrants.confirm(caller.client);
      const { png, width, height, title, preview } = picture;
      const path = await save(png, output, signal);
      const { content } = jsonResult({ path, width, height, target, window_title: title });
      return {
        content: [
          ...content,
          { type: 'image', data: preview.toString('base64'), mimeType: 'image/jpeg' },
        ],
      };
    },
  });
}
