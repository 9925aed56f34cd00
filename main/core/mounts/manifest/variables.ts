import { Failure } from '../../../platform/errors.ts';
import { expandHome } from '../../../platform/home-path.ts';
import type { Caller } from '../../access/caller.ts';
import type { ServerConfig } from './server-config.ts';

const reference = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

type Environment = Caller['environment'];

export function variablesOf(config: ServerConfig): string[] {
  const texts =
    config.transport === 'http'
      ? [config.url, ...Object.values(config.headers)]
      : [config.command, ...config.args, ...Object.values(config.env), config.cwd ?? ''];
  const names = texts.flatMap((text) => Array.from(text.matchAll(reference), ([, name]) => name));
  return [...new Set(names)].filter((name) => name !== undefined).toSorted();
}

/** One pass, so that a variable's value can never pull in another that the person was not shown. */
export function expand(text: string, environment: Environment): string {
  return expandHome(text).replaceAll(
    reference,
    (_whole, name: string, fallback: string | undefined) => {
      const value = lookUp(environment, name);
      if (fallback !== undefined) return value || fallback;
      if (value !== undefined) return value;
      throw new Failure('missing_variable', `The variable ${name} is not set, and has no default.`);
    },
  );
}

export function expandValues(
  record: Record<string, string>,
  environment: Environment,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(record).map(([name, value]) => [name, expand(value, environment)]),
  );
}

function lookUp(environment: Environment, name: string): string | undefined {
  const fold = (text: string): string => (process.platform === 'win32' ? text.toUpperCase() : text);
  return Object.entries(environment).find(([key]) => fold(key) === fold(name))?.[1];
}
