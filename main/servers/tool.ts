import type { z } from 'zod';
import type { Caller } from '../core/access/caller.ts';
import type { Failure } from '../platform/errors.ts';
import { waitingForMounts } from '../platform/hung-mounts.ts';
import { displayPath } from '../platform/paths.ts';
import { clipAround } from '../platform/strings.ts';
import { validate } from '../platform/validate.ts';
import { toAdvertisedSchema, type JsonSchema } from './advertised-schema.ts';
import { assertArgumentCount, coerceArguments } from './arguments.ts';

const maxErrorChars = 4000;

export interface Call {
  caller: Caller;
  /** Aborts when the call is cancelled or its connection ends. */
  signal: AbortSignal;
}

export interface ToolResult {
  content: ({ type: 'text'; text: string } | { type: 'image'; data: string; mimeType: string })[];
  isError?: true;
}

interface Annotations {
  readOnlyHint?: true;
  destructiveHint?: boolean;
  idempotentHint?: true;
  openWorldHint?: false;
}

/** Clients ask the user before any call that may destroy something. What can be taken back does not. */
export const undoable = { destructiveHint: false, openWorldHint: false } as const;

interface Declaration<Input extends z.ZodType, Access> {
  name: string;
  title: string;
  description: string;
  annotations: Annotations;
  input: Input;
  /** Gets the access that the call needs, or throws. `run` has no other way to the disk. */
  access(args: z.output<Input>, call: Call): Promise<Access>;
  run(args: z.output<Input>, access: Access, call: Call): Promise<ToolResult> | ToolResult;
}

export interface Tool {
  listing: {
    name: string;
    title: string;
    description: string;
    inputSchema: JsonSchema;
    annotations: Annotations;
  };
  call(args: unknown, call: Call): Promise<ToolResult>;
}

/** A tool's listing, its validation and its access check all follow from this one declaration. */
export function defineTool<Input extends z.ZodType, Access>(
  tool: Declaration<Input, Access>,
): Tool {
  const { name, title, description, annotations, input } = tool;
  const inputSchema = toAdvertisedSchema(input);
  return {
    listing: { name, title, description, inputSchema, annotations },
    async call(given, call) {
      assertArgumentCount(given);
      const args =
        input.safeParse(given).data ?? validate(input, coerceArguments(given, inputSchema));
      return tool.run(
        args,
        await waitingForMounts(() => tool.access(args, call), call.signal),
        call,
      );
    },
  };
}

export function textResult(text: string): ToolResult {
  return { content: [{ type: 'text', text }] };
}

export function jsonResult(value: object): ToolResult {
  return textResult(JSON.stringify(value));
}

/** `details` go beside the error, for a failure that has something to show. */
export function failureResult({ message, code }: Failure, details?: object): ToolResult {
  return {
    ...jsonResult({ error: clipAround(message, 0, maxErrorChars), code, ...details }),
    isError: true,
  };
}

/** For a resent key: the files that no longer have what the first call gave them. */
export function changedSinceField(root: string, paths: string[] = []): object {
  const shown = paths.slice(0, 20).map((each) => displayPath(root, each));
  return shown.length > 0 ? { changed_since: shown } : {};
}
