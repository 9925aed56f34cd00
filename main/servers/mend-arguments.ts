import type { JsonSchema } from './advertised-schema.ts';
import { refuseSprawl } from './refuse-sprawl.ts';

/** Models send null for "not given", and some clients send every value as a JSON string. */
export function mendArguments(given: unknown, schema: JsonSchema | undefined): unknown {
  if (!schema || schema.type === 'string') return given;
  const value = typeof given === 'string' ? parseOrKeep(given) : given;
  if (value !== given) refuseSprawl(value);
  if (Array.isArray(value)) return value.map((item) => mendArguments(item, schema.items));
  const { properties } = schema;
  if (!properties || typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([name, field]) => field !== null || !Object.hasOwn(properties, name))
      .map(([name, field]) => [name, mendArguments(field, properties[name])]),
  );
}

function parseOrKeep(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
