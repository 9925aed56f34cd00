import { isRecord } from '../../../platform/json.ts';
import { isSecretName, isSecretValue } from '../../exec/process/secret-variables.ts';
import type { Definition } from './foreign-entry.ts';

export function secretPrefix(server: string): string {
  return `${server.replaceAll(/[^\w.-]+/g, '_')}.`;
}

/** Replaces each token in an entry by a reference, and gives their values by name. */
export function extractSecrets(
  server: string,
  given: Definition,
): { definition: Definition; secrets: Map<string, string> } {
  const secrets = new Map<string, string>();
  function hide(label: string, value: unknown): unknown {
    const isToken =
      typeof value === 'string' &&
      !value.includes('${') &&
      (isSecretValue(value) ||
        (isSecretName(label) && !/^(|true|false|\d{1,6}|[/~.].*)$/.test(value)));
    if (!isToken) return value;
    const [, scheme = '', token = ''] =
      /^((?:Authorization: ?)?(?:Bearer|Basic|Token) )?(.*)$/is.exec(value) ?? [];
    let name =
      secretPrefix(server) +
      label
        .toUpperCase()
        .replaceAll(/[^A-Z\d]+/g, '_')
        .replace(/^_/, '');
    while (secrets.has(name)) name += '_';
    secrets.set(name, token);
    return `${scheme}\${secret:${name}}`;
  }
  const inRecord = (record: unknown): unknown =>
    isRecord(record)
      ? Object.fromEntries(Object.entries(record).map(([name, value]) => [name, hide(name, value)]))
      : record;
  function inArgument(arg: unknown, index: number, all: unknown[]): unknown {
    const [, name, value] = /^([\w-]+)=(.*)$/s.exec(String(arg)) ?? [];
    if (name) return `${name}=${String(hide(name, value))}`;
    const flag = /^--[\w-]+$/.exec(String(all[index - 1]))?.[0];
    return String(arg).startsWith('-') ? arg : hide(flag ?? 'arg', arg);
  }

  const { url, headers, env, args, oauth } = given;
  const definition = {
    ...given,
    url:
      typeof url === 'string'
        ? url.replaceAll(/(?<=[?&]([\w-]+)=)[^&#]+/g, (value, name: string) =>
            String(hide(name, value)),
          )
        : url,
    args: Array.isArray(args) ? args.map(inArgument) : args,
    env: inRecord(env),
    headers: inRecord(headers),
    oauth: inRecord(oauth),
  };
  return { definition: JSON.parse(JSON.stringify(definition)) as Definition, secrets };
}
