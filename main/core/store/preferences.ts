import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type Conf from 'conf';
import type { Options } from 'conf';
import { type Preferences, preferencesSchema } from '../../contract/preferences.ts';
import { secretTest } from '../access/protected-paths.ts';
import { Failure, toFailure } from '../failure.ts';
import { openConfigText, readConfigFile, replaceConfigFile } from '../files/config-file.ts';
import { setJsoncProperty } from '../text/edit-jsonc.ts';
import { parseJsonc } from '../text/jsonc.ts';
import { validate } from '../validate.ts';
import { setAside } from './damaged.ts';

type Stored = Record<string, unknown>;

/** Opens `preferences.json`: electron-store on the desktop, its base class elsewhere. */
export type OpenPreferenceFile = (name: string, options: Options<Stored>) => Conf;

const fileName = 'preferences.json';
const fileMode = 0o600;

export class PreferenceStore {
  readonly file: string;
  #values: Preferences;
  #lastSave: Promise<unknown> = Promise.resolve();

  /** `onDamage` runs before the file is moved, so that a crash cannot lose the fact. */
  constructor(stateFolder: string, open: OpenPreferenceFile, onDamage: (cause: string) => void) {
    this.file = path.join(stateFolder, fileName);
    const options = {
      cwd: stateFolder,
      configFileMode: fileMode,
      clearInvalidConfig: false,
      deserialize: parseStored,
    };
    try {
      this.#values = check(open('preferences', options).store);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const cause = `${fileName} could not be read: ${error.message}`;
      onDamage(cause);
      setAside(stateFolder, [fileName], cause);
      this.#values = preferencesSchema.parse({});
    }
  }

  /** A change makes a new object, so read this at the moment of use. */
  get values(): Preferences {
    return this.#values;
  }

  /** Saves the given ones. Whatever else the person has written in the file stays, and applies. */
  set(given: Partial<Preferences>): Promise<void> {
    const saved = this.#lastSave.then(() => this.#save(given));
    this.#lastSave = saved.catch(() => undefined);
    return saved;
  }

  /** Edits the text, because the library would write the file anew, without its comments. */
  async #save(given: Stored): Promise<void> {
    check(given);
    const file = await readConfigFile(this.file);
    const { text, encode } = openConfigText(file);
    let edited = file.entry.kind === 'file' ? text : '{}\n';
    let values: Preferences;
    let bytes: Buffer;
    try {
      const stored = parseJsonc(edited) as Stored | null;
      for (const [key, value] of Object.entries(given)) {
        if (value !== undefined && !isDeepStrictEqual(stored?.[key], value))
          edited = setJsoncProperty(edited, [key], value);
      }
      values = check(parseJsonc(edited));
      bytes = encode(edited);
    } catch (error) {
      const { code, message } = toFailure(error);
      throw new Failure(code, `${this.file} is left as it is: ${message}`);
    }
    await replaceConfigFile(file, bytes, fileMode);
    this.#values = values;
  }
}

function parseStored(text: string): Stored {
  const stored = parseJsonc(text);
  check(stored);
  return stored as Stored;
}

function check(stored: unknown): Preferences {
  const values = validate(preferencesSchema, stored);
  try {
    secretTest(values.secretFiles);
  } catch (error) {
    throw new Failure('invalid_arguments', `secretFiles: ${(error as Error).message}.`);
  }
  return values;
}
