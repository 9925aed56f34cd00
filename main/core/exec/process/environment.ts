import path from 'node:path';
import type { Caller } from '../../access/caller.ts';
import { readLoginEnvironment } from './login-environment.ts';

export type Environment = Record<string, string | undefined>;

/** Variables that belong to Electron, or to the login shell that was queried. */
const unwanted =
  /^(ELECTRON_(RUN_AS_NODE|NO_ASAR|NO_ATTACH_CONSOLE)|CHROME_DESKTOP|ORIGINAL_XDG_CURRENT_DESKTOP|DECKHAND_TREE|_|PWD|OLDPWD|SHLVL)$/;

/** Windows programs need these, and clients that strip the environment drop some of them. */
const windowsBasics =
  /^(ALLUSERSPROFILE|(LOCAL)?APPDATA|COMMONPROGRAM.*|COMPUTERNAME|COMSPEC|HOME(DRIVE|PATH)|NUMBER_OF_PROCESSORS|OS|PATHEXT|PROCESSOR_.*|PROGRAM(DATA|FILES.*|W6432)|PUBLIC|SYSTEM(DRIVE|ROOT)|TE?MP|USER(DOMAIN|NAME|PROFILE)|WINDIR)$/;

/** Each connection's environment. The host's own is some other client's, so it is not used. */
export class Environments {
  readonly #logins = new Map<string, Promise<Environment>>();
  readonly #completed = new WeakMap<Caller, Promise<Environment>>();

  of(caller: Caller): Promise<Environment> {
    return remember(this.#completed, caller, async () => {
      if (process.platform === 'win32') {
        const basics = pick(upperCased(process.env), (name) => windowsBasics.test(name));
        return complete(upperCased(caller.environment), basics);
      }
      const { HOME: home, SHELL: shell } = caller.environment;
      const read = (): Promise<Environment> => readLoginEnvironment(home, shell);
      return complete(caller.environment, await remember(this.#logins, `${home}\0${shell}`, read));
    });
  }
}

/** The client's values win, and its PATH comes first, so an activated venv stays in force. */
function complete(own: Environment, login: Environment): Environment {
  const folders = [own, login].flatMap((each) => each['PATH']?.split(path.delimiter) ?? []);
  const PATH = [...new Set(folders)].filter(Boolean).join(path.delimiter);
  return pick({ ...login, ...own, ...(PATH && { PATH }) }, (name) => !unwanted.test(name));
}

function pick(environment: Environment, isKept: (name: string) => boolean): Environment {
  return Object.fromEntries(Object.entries(environment).filter(([name]) => isKept(name)));
}

/** Windows ignores the case of names, but a plain object does not. */
function upperCased(environment: Environment): Environment {
  return Object.fromEntries(
    Object.entries(environment).map(([name, value]) => [name.toUpperCase(), value]),
  );
}

function remember<Key, Value>(
  cache: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => Value,
): Value {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}
