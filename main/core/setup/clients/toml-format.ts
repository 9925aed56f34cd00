import { parse, stringify, TomlError } from 'smol-toml';
import { Failure } from '../../../platform/errors.ts';
import { isRecord } from '../../../platform/json.ts';
import { eolOf } from '../../text/edit-jsonc.ts';
import type { ConfigFormat } from './config-format.ts';

const options = { integersAsBigInt: 'asNeeded' } as const;

/** TOML libraries drop comments, so whole tables are appended and cut as text. */
export const tomlFormat: ConfigFormat = {
  parse(text) {
    try {
      return parse(text, options);
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      const problem = /^(?:Invalid TOML document: )?(.*)/.exec(error.message)?.[1];
      throw new Failure(
        'invalid_toml',
        `${problem} at line ${error.line}, column ${error.column}.`,
      );
    }
  },
  set(text, keys, entry) {
    const rest = removeTables(text, keys);
    const tables = stringify(keys.reduceRight<unknown>((inner, key) => ({ [key]: inner }), entry));
    const gap = rest === '' ? '' : rest.endsWith('\n') ? '\n' : '\n\n';
    return rest + `${gap}${tables.trim()}\n`.replaceAll('\n', eolOf(text));
  },
  remove: removeTables,
};

/** Cuts the table at `keys` and those below it. Comments after its last value belong to the next. */
function removeTables(text: string, keys: string[]): string {
  const lines = text.split(/(?<=\n)/);
  const kept: string[] = [];
  let trailing: string[] | undefined;
  for (const [index, line] of lines.entries()) {
    const header = /^\s*\[/.test(line) ? tryParse(line) : undefined;
    const isOurs = keys.reduce((table, key) => (isRecord(table) ? table[key] : undefined), header);
    // A line in a long string can look like a header. It is one only if the text before it parses.
    if (header && (isOurs || trailing) && tryParse(lines.slice(0, index).join(''))) {
      kept.push(...(trailing ?? []));
      if (isOurs && kept.at(-1)?.trim() === '') kept.pop();
      trailing = isOurs ? [] : undefined;
      if (!isOurs) kept.push(line);
    } else if (!trailing) kept.push(line);
    else if (/^\s*(#|$)/.test(line)) trailing.push(line);
    else trailing = [];
  }
  return [...kept, ...(trailing ?? [])].join('');
}

function tryParse(text: string): unknown {
  try {
    return parse(text, options);
  } catch {
    return undefined;
  }
}
