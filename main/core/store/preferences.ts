import type Conf from 'conf';
import type { Options } from 'conf';
import { type Preferences, preferencesSchema } from '../../contract/preferences.ts';
import { Failure } from '../failure.ts';
import { parseJsonc } from '../text/jsonc.ts';
import { validate } from '../validate.ts';
import { setAside } from './damaged.ts';

type Stored = Record<string, unknown>;

/** Opens `preferences.json`: electron-store on the desktop, its base class elsewhere. */
export type OpenPreferenceFile = (name: string, options: Options<Stored>) => Conf;

export class PreferenceStore {
  readonly values: Preferences;

  /** `onDamage` runs before the file is moved, so that a crash cannot lose the fact. */
  constructor(stateFolder: string, open: OpenPreferenceFile, onDamage: (cause: string) => void) {
    const options = {
      cwd: stateFolder,
      configFileMode: 0o600,
      clearInvalidConfig: false,
      deserialize: parseStored,
    };
    try {
      this.values = validate(preferencesSchema, open('preferences', options).store);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const cause = `preferences.json could not be read: ${error.message}`;
      onDamage(cause);
      setAside(stateFolder, ['preferences.json'], cause);
      this.values = preferencesSchema.parse({});
    }
  }
}

function parseStored(text: string): Stored {
  const stored = parseJsonc(text);
  validate(preferencesSchema, stored);
  return stored as Stored;
}
