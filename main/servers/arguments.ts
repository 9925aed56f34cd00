import { Failure } from '../platform/errors.ts';
import type { JsonSchema } from './advertised-schema.ts';

/** Models send null for "not given", and some clients send every value as a JSON string. */
export function coerceArguments(given: unknown, schema: JsonSchema | undefined): unknown {
  if (!schema || schema.type === 'string') return given;
  const value = typeof given === 'string' ? parseOrKeep(given) : given;
  if (value !== given) assertArgumentCount(value);
  if (Array.isArray(value)) return value.map((item) => coerceArguments(item, schema.items));
  const { properties } = schema;
  if (!properties || typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([name, field]) => field !== null || !Object.hasOwn(properties, name))
      .map(([name, field]) => [name, coerceArguments(field, properties[name])]),
  );
}

function parseOrKeep(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Over three times what the largest valid call holds. */
const maxValues = 50_000;

/**
 * Refused before validation, which describes every bad value and would take seconds for millions.
 */
export function assertArgumentCount(args: unknown): void {
  const values = [args];
  for (const value of values) {
    if (typeof value !== 'object' || value === null) continue;
    for (const inner of Array.isArray(value) ? value : Object.values(value)) {
      if (values.push(inner) <= maxValues) continue;
      throw new Failure('too_large', `The arguments hold over ${maxValues} values. Send fewer.`);
    }
  }
}
