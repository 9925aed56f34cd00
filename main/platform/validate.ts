import { z } from 'zod';
import { Failure } from './errors.ts';

const maxIssuesShown = 5;

export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.slice(0, maxIssuesShown).map(({ path, message }) => {
    const field = z.core.toDotPath(path);
    return `${field && `${field}: `}${message}`.slice(0, 500);
  });
  throw new Failure('invalid_arguments', `${issues.join('; ')}.`);
}
