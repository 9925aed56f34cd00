import { isRecord } from '../../platform/json.ts';
import type { Params } from '../json-rpc.ts';

const combinators = ['oneOf', 'anyOf', 'allOf'];

/** A tool in a form that clients and model APIs take. Its server still checks each call. */
export function withUsableSchemas(
  { inputSchema, outputSchema, ...tool }: Params,
  compiles: (schema: Params) => boolean,
): Params {
  const output = isRecord(outputSchema) && withObjectProperties(outputSchema);
  return {
    ...tool,
    // Tools without arguments often leave out what lenient clients do not miss.
    inputSchema: withObjectProperties(flatten({ type: 'object', ...(inputSchema as Params) })),
    ...(output && output['type'] === 'object' && compiles(output) && { outputSchema: output }),
  };
}

/** `true` and `false` are schemas too, but clients expect an object for each property. */
function withObjectProperties(schema: Params): Params {
  const { properties } = schema;
  if (!isRecord(properties)) return schema;
  const entries = Object.entries(properties).map(([name, each]) => [
    name,
    each === true ? {} : each === false ? { not: {} } : each,
  ]);
  return { ...schema, properties: Object.fromEntries(entries) };
}

/** Model APIs refuse a whole list over one union at a schema's top. So it gets every variant's fields. */
function flatten(schema: Params): Params {
  if (!combinators.some((name) => name in schema)) return schema;
  const variantsOf = (name: string): Params[] =>
    [schema[name] ?? []]
      .flat()
      .filter(isRecord)
      .map((each) => ({ ...resolve(each['$ref'], schema), ...each }));
  const requiredBy = (variant: Params): unknown[] => [variant['required'] ?? []].flat();
  const [always, choices] = [
    [schema, ...variantsOf('allOf')],
    [...variantsOf('oneOf'), ...variantsOf('anyOf')],
  ];
  const fields = Map.groupBy(
    [...always, ...choices].flatMap(({ properties }) =>
      Object.entries((properties ?? {}) as Params),
    ),
    ([name]) => name,
  );
  const properties = Array.from(fields, ([name, all]) => {
    const distinct = [...new Map(all.map(([, each]) => [JSON.stringify(each), each])).values()];
    return [name, distinct.length === 1 ? distinct[0] : { anyOf: distinct }];
  });
  const shared = requiredBy(choices[0] ?? {}).filter((name) =>
    choices.every((each) => requiredBy(each).includes(name)),
  );
  return {
    ...Object.fromEntries(Object.entries(schema).filter(([name]) => !combinators.includes(name))),
    properties: Object.fromEntries(properties),
    required: [...new Set([...always.flatMap(requiredBy), ...shared])],
  };
}

function resolve(reference: unknown, schema: Params): Params | undefined {
  if (typeof reference !== 'string' || !reference.startsWith('#/')) return undefined;
  const found = reference
    .split('/')
    .slice(1)
    .reduce<unknown>((node, key) => (isRecord(node) ? node[key] : undefined), schema);
  return isRecord(found) ? found : undefined;
}
