import { z } from 'zod';
import { shells } from '../../core/exec/commands/interpreters.ts';
import { boundedInteger, flagField, pathField, withoutNul } from '../fields.ts';

export const maxWaitMs = 600_000;

export const timeoutField = boundedInteger(60_000, maxWaitMs);
export const waitField = z.int().min(0).max(maxWaitMs);
export const commandFields = {
  command: withoutNul.min(1),
  cwd: pathField.optional(),
  shell: z.enum(shells).optional(),
  unsandboxed: flagField,
};

export const defaultTailLines = 40;
export const maxTailLines = 1000;

export const idFields = { job_id: z.string().min(1).max(200) };
export const tailFields = {
  tail_lines: boundedInteger(defaultTailLines, maxTailLines, 0),
  cursor: z.int().min(0).optional(),
};
export const patternField = z
  .string()
  .min(1)
  .max(4096)
  .transform((source, context) => {
    try {
      return new RegExp(source, 'm');
    } catch (error) {
      context.addIssue((error as Error).message);
      return z.NEVER;
    }
  })
  .optional();
export const waitFields = { wait_for: patternField, wait_ms: waitField.optional() };
