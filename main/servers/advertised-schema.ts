import { z } from 'zod';

export interface JsonSchema {
  type?: string;
  description?: string;
  enum?: unknown[];
  const?: unknown;
  default?: unknown;
  maximum?: number;
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  oneOf?: JsonSchema[];
}

/**
 * The schema that clients see: flat, because several of them reject unions, and without the
 * keywords that cost tokens in every conversation but seldom help a model. Zod enforces the rest.
 */
export function toAdvertisedSchema(input: z.ZodType): JsonSchema {
  return slim(z.toJSONSchema(input, { io: 'input' }) as JsonSchema);
}

function slim(schema: JsonSchema): JsonSchema {
  if (schema.oneOf) return mergeObjects(schema.oneOf);
  const { type, description, items, properties, required, maximum } = schema;
  const slimmed = {
    type,
    description,
    enum: schema.enum,
    default: schema.default === false ? undefined : schema.default,
    maximum: maximum === Number.MAX_SAFE_INTEGER ? undefined : maximum,
    items: items && slim(items),
    properties:
      properties &&
      Object.fromEntries(Object.entries(properties).map(([name, each]) => [name, slim(each)])),
    required,
  };
  return Object.fromEntries(Object.entries(slimmed).filter(([, value]) => value !== undefined));
}

/** Defaults and limits differ among the variants, so the merged fields keep only their types. */
function mergeObjects(variants: JsonSchema[]): JsonSchema {
  const properties: Record<string, JsonSchema> = {};
  for (const [name, field] of variants.flatMap((variant) =>
    Object.entries(variant.properties ?? {}),
  )) {
    const merged = (properties[name] ??= slim({ type: field.type, items: field.items }));
    if (field.const !== undefined) (merged.enum ??= []).push(field.const);
  }
  const required = Object.keys(properties).filter((name) =>
    variants.every((each) => each.required?.includes(name)),
  );
  return { type: 'object', properties, required };
}
