import { z } from 'zod';
import { shells } from '../../core/commands/interpreters.ts';
import { boundedInteger, pathField, withoutNul } from '../fields.ts';

export const maxWaitMs = 600_000;

export const timeoutField = boundedInteger(60_000, maxWaitMs);
export const waitField = z.int().min(0).max(maxWaitMs);
export const commandFields = {
  command: withoutNul.min(1),
  cwd: pathField.optional(),
  shell: z.enum(shells).optional(),
};
