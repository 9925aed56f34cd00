import { Failure } from '../core/failure.ts';

/** Over three times what the largest valid call holds. */
const maxValues = 50_000;

/** Validation describes every bad value, which for millions takes seconds and gigabytes. */
export function refuseSprawl(args: unknown): void {
  const values = [args];
  for (const value of values) {
    if (typeof value !== 'object' || value === null) continue;
    for (const inner of Array.isArray(value) ? value : Object.values(value)) {
      if (values.push(inner) <= maxValues) continue;
      throw new Failure('too_large', `The arguments hold over ${maxValues} values. Send fewer.`);
    }
  }
}
