import path from 'node:path';

/** A condition that a path is the folder in `@folder` or inside it, in a form that an index serves. */
export function insideSql(column: string): string {
  const [separator, next] = path.sep === '/' ? ['/', '0'] : ['\\', ']'];
  return `(${column} = @folder OR (${column} > @folder || '${separator}' AND ${column} < @folder || '${next}'))`;
}
