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
        return withProgramEndings(complete(upperCased(caller.environment), basics));
      }
      // Asked anew for each connection, so that a changed profile counts. Those that come together share it.
      const { HOME: home, SHELL: shell } = caller.environment;
      const key = `${home}\0${shell}`;
      const read = (): Promise<Environment> =>
        readLoginEnvironment(home, shell).finally(() => this.#logins.delete(key));
      return complete(caller.environment, await remember(this.#logins, key, read));
    });
  }

  forget(caller: Caller): void {
    this.#completed.delete(caller);
  }
}

/** With no terminal, nobody could answer an editor, a pager or a prompt. */
export function withoutPrompts(environment: Environment): Environment {
  return {
    ...environment,
    ...(environment['GIT_SEQUENCE_EDITOR'] && { GIT_SEQUENCE_EDITOR: 'true' }),
    EDITOR: 'true',
    VISUAL: 'true',
    GIT_EDITOR: 'true',
    PAGER: 'cat',
    GIT_PAGER: 'cat',
    GIT_TERMINAL_PROMPT: '0',
    GCM_INTERACTIVE: 'never',
    DEBIAN_FRONTEND: 'noninteractive',
  };
}

/** The client's values win. What it put before the system's folders, such as a venv, stays first on PATH. */
function complete(own: Environment, login: Environment): Environment {
  const [mine = [], profile = []] = [own, login].map((each) => each['PATH']?.split(path.delimiter));
  const firstSystem = mine.findIndex((folder) => /^(\/usr)?\/s?bin$/.test(folder));
  const added = mine.filter(
    (folder, index) => (firstSystem === -1 || index < firstSystem) && !profile.includes(folder),
  );
  const PATH = [...new Set([...added, ...profile, ...mine])].filter(Boolean).join(path.delimiter);
  return pick({ ...login, ...own, ...(PATH && { PATH }) }, (name) => !unwanted.test(name));
}

/** Many clients drop PATHEXT, and a PowerShell that starts without it sets it to `.CPL` alone. */
export function withProgramEndings(environment: Environment): Environment {
  const isUsable = /\.EXE/i.test(environment['PATHEXT'] ?? '');
  return isUsable ? environment : { ...environment, PATHEXT: '.COM;.EXE;.BAT;.CMD' };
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
