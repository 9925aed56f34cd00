import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { default as Conf, Options } from 'conf';
import { preferencesSchema, type Preferences } from '../../contract/preferences.ts';
import { Failure, toFailure } from '../../platform/errors.ts';
import { validate } from '../../platform/validate.ts';
import { setJsoncProperty } from '../text/edit-jsonc.ts';
import { parseJsonc } from '../text/jsonc.ts';
import { secretTest, type SecretTest } from '../text/secret-patterns.ts';
import { quarantine } from './damaged.ts';

type Stored = Record<string, unknown>;

/** Opens `preferences.json`: electron-store on the desktop, its base class elsewhere. */
export type OpenPreferenceFile = (name: string, options: Options<Stored>) => Conf;

const fileName = 'preferences.json';
const emptyFile = '{}\n';

export class PreferenceStore {
  readonly file: string;
  readonly #store: Conf;
  #values: Preferences;
  #secrets: { patterns: string[]; test: SecretTest } | undefined;
  /** The file as the library last read it, which it does before each write. */
  #text = emptyFile;

  /** `onDamage` runs before the file is moved, so that a crash cannot lose the fact. */
  constructor(stateFolder: string, open: OpenPreferenceFile, onDamage: (cause: string) => void) {
    this.file = path.join(stateFolder, fileName);
    const options: Options<Stored> = {
      cwd: stateFolder,
      configFileMode: 0o600,
      clearInvalidConfig: false,
      deserialize: (text) => {
        const stored = parseJsonc((this.#text = text));
        check(stored);
        return stored as Stored;
      },
      serialize: (stored) => withValues(this.#text, stored),
    };
    try {
      this.#store = open('preferences', options);
      this.#values = check(this.#store.store);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const cause = `${fileName} could not be read: ${error.message}`;
      onDamage(cause);
      quarantine(stateFolder, [fileName], cause);
      this.#store = open('preferences', options);
      this.#values = check({});
    }
  }

  /** A change makes a new object, so read this at the moment of use. */
  get values(): Preferences {
    return this.#values;
  }

  /** By the present `secretFiles`. */
  readonly hasSecretName: SecretTest = (filePath, base) => {
    const patterns = this.#values.secretFiles;
    if (this.#secrets?.patterns !== patterns)
      this.#secrets = { patterns, test: secretTest(patterns) };
    return this.#secrets.test(filePath, base);
  };

  /** Saves the given ones. Whatever else the user has written in the file stays, and applies. */
  set(given: Partial<Preferences>): void {
    check(given);
    this.#text = emptyFile;
    try {
      this.#store.set(given);
      this.#values = check(this.#store.store);
    } catch (error) {
      const { code, message } = toFailure(error);
      throw new Failure(code, `${this.file} is left as it is: ${message}`);
    }
  }
}

/** Edits the text in place, so that its comments and layout stay. */
function withValues(text: string, values: Stored): string {
  if (text.includes('\uFFFD'))
    throw new Failure('encoding', 'it is not valid UTF-8, so an edit would damage it.');
  const stored = parseJsonc(text) as Stored;
  return Object.entries(values)
    .filter(([key, value]) => !isDeepStrictEqual(stored[key], value))
    .reduce((edited, [key, value]) => setJsoncProperty(edited, [key], value), text);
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
