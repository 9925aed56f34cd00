import { z } from 'zod';

export const withoutNul = z.string().regex(/^[^\0]*$/, 'cannot hold a NUL character');

export const pathField = withoutNul.min(1).max(4096);
export const globField = withoutNul.min(1).max(512);
export const searchPatternField = z
  .string()
  .min(1)
  .max(4096)
  .regex(/^[^\0\n]*$/, 'must be one line of text');
export const keyField = z
  .string()
  .regex(/^[\w.:-]{1,128}$/, 'must be 1 to 128 of A-Z a-z 0-9 . _ : -');
export const lineEndingsField = z.enum(['lf', 'crlf']).optional();
export const maxContextLines = 20;
export const maxBytesField = z.int().min(1024).max(262_144).optional();
export const flagField = z.boolean().default(false);

export function boundedInteger(fallback: number, max: number, min = 1): z.ZodDefault<z.ZodInt> {
  return z.int().min(min).max(max).default(fallback);
}
