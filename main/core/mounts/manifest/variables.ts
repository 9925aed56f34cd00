import { homedir } from 'node:os';
import path from 'node:path';
import { Failure } from '../../../platform/errors.ts';
import { expandHome } from '../../../platform/home-path.ts';
import type { Caller } from '../../access/caller.ts';
import type { ServerConfig } from './server-config.ts';

/** VS Code's `${input:x}` asks the user for a value, which is what a secret is here. */
const reference = /\$\{(?:(?:secret|input):([\w.-]+)|(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?)\}/g;

const editorVariables = new Map<string, (folder: string) => string>([
  ['workspaceFolder', (folder) => folder],
  ['workspaceFolderBasename', (folder) => path.basename(folder)],
  ['userHome', () => homedir()],
  ['pathSeparator', () => path.sep],
]);

export interface Values {
  environment: Caller['environment'];
  secrets: Map<string, string>;
  /** The project. */
  folder: string;
}

/** The names of the user's variables and secrets that an entry reads. */
export function referencesOf(config: ServerConfig): { variables: string[]; secrets: string[] } {
  const texts =
    config.transport === 'http'
      ? [
          config.url,
          ...Object.values(config.headers),
          config.oauth.clientId,
          config.oauth.clientSecret,
        ]
      : [config.command, ...config.args, ...Object.values(config.env), config.cwd];
  const found = texts.flatMap((text = '') => [...text.matchAll(reference)]);
  const names = (group: number): string[] =>
    [...new Set(found.flatMap((match) => match[group] ?? []))].toSorted();
  return { secrets: names(1), variables: names(2).filter((name) => !editorVariables.has(name)) };
}

/** One pass, so that a variable's value can never pull in another that the user was not shown. */
export function expand(text: string, { environment, secrets, folder }: Values): string {
  return expandHome(text).replaceAll(
    reference,
    (_whole, secret?: string, name: string = '', fallback?: string) => {
      const value = secret
        ? secrets.get(secret)
        : (editorVariables.get(name)?.(folder) ?? lookUp(environment, name));
      if (fallback !== undefined) return value || fallback;
      if (value !== undefined) return value;
      throw new Failure(
        'missing_variable',
        secret
          ? `The secret ${secret} cannot be used there.`
          : `The variable ${name} is not set, and has no default.`,
      );
    },
  );
}

export function expandValues(
  record: Record<string, string>,
  values: Values,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(record).map(([name, value]) => [name, expand(value, values)]),
  );
}

function lookUp(environment: Values['environment'], name: string): string | undefined {
  const fold = (text: string): string => (process.platform === 'win32' ? text.toUpperCase() : text);
  return Object.entries(environment).find(([key]) => fold(key) === fold(name))?.[1];
}
