import { Failure } from '../../../platform/errors.ts';
import { isRecord } from '../../../platform/json.ts';
import { parseJsonc } from '../../text/jsonc.ts';

export type Definition = Record<string, unknown>;

const serversKeys = ['mcpServers', 'servers', 'mcp_servers', 'context_servers', 'mcp'];

/** The entries in what a server's README says to paste: a whole config, its inner part, or one entry. */
export function parseSnippet(snippet: string, name: string | undefined): [string, Definition][] {
  let found = parseJsonc(snippet.trimStart().startsWith('"') ? `{${snippet}\n}` : snippet);
  for (
    let key;
    isRecord(found) && !isEntry(found) && (key = serversKeys.find(holdsEntries.bind(null, found)));
  )
    found = found[key];
  if (isEntry(found) && !name)
    throw new Failure('invalid_arguments', 'That is one entry, so give it a name.');
  const entries = isEntry(found)
    ? [['', found] as const]
    : Object.entries(isRecord(found) ? found : {});
  if (entries.length === 0 || !entries.every(([, each]) => isEntry(each)))
    throw new Failure(
      'invalid_manifest',
      'Expected {"mcpServers": {NAME: entry}}, where an entry has a "command" or a "url".',
    );
  return entries.map(([own, each]) => [
    (entries.length === 1 && name) || own,
    toDefinition(each as Definition),
  ]);
}

function holdsEntries(object: Definition, key: string): boolean {
  return isRecord(object[key]) && !isEntry(object[key]);
}

export function isEntry(value: unknown): value is Definition {
  return (
    isRecord(value) &&
    ['command', 'url', 'httpUrl', 'serverUrl'].some(
      (key) => key in value && (key === 'command' || typeof value[key] === 'string'),
    )
  );
}

/** Another client's entry, in the manifest's own form. */
export function toDefinition(given: Definition): Definition {
  const { command, type, cwd, oauth, bearer_token_env_var: tokenVariable } = given;
  const asRecord = (value: unknown): Definition => (isRecord(value) ? value : {});
  const unlessEmpty = (key: string, value: object): Definition =>
    Object.keys(value).length > 0 ? { [key]: value } : {};
  const fromVariable = (name: unknown): string => `\${${String(name)}}`;
  const url = given['url'] ?? given['httpUrl'] ?? given['serverUrl'];
  if (url) {
    const headers = {
      ...asRecord(given['headers'] ?? given['http_headers']),
      ...Object.fromEntries(
        Object.entries(asRecord(given['env_http_headers'])).map(([header, name]) => [
          header,
          fromVariable(name),
        ]),
      ),
      ...(typeof tokenVariable === 'string' && {
        Authorization: `Bearer ${fromVariable(tokenVariable)}`,
      }),
    };
    return {
      ...(type === 'sse' && { type }),
      url,
      ...unlessEmpty('headers', headers),
      ...unlessEmpty('oauth', asRecord(oauth)),
    };
  }
  const inner = asRecord(command);
  const [program, ...args] = [
    inner['path'] ?? command,
    inner['args'] ?? given['args'] ?? [],
  ].flat();
  const passedOn = ([given['env_vars'] ?? []].flat() as unknown[]).map((name): [string, string] => [
    String(name),
    `\${${String(name)}:-}`,
  ]);
  const env = {
    ...Object.fromEntries(passedOn),
    ...asRecord(inner['env'] ?? given['env'] ?? given['environment']),
  };
  return {
    command: program,
    ...unlessEmpty('args', args),
    ...unlessEmpty('env', env),
    ...(cwd !== undefined && { cwd }),
  };
}
