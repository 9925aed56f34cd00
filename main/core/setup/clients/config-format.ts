import { isRecord } from '../../../platform/json.ts';
import { isBlankJsonc, removeJsoncProperty, setJsoncProperty } from '../../text/edit-jsonc.ts';
import { parseJsonc } from '../../text/jsonc.ts';
import { outdatedKeys, type ServerEntry } from './server-entry.ts';

/** Reads a client's config, and changes one entry in its text. `keys` lead to that entry. */
export interface ConfigFormat {
  parse(text: string): unknown;
  set(text: string, keys: string[], entry: ServerEntry, earlier: unknown): string;
  remove(text: string, keys: string[]): string;
}

export const jsoncFormat: ConfigFormat = {
  parse(text) {
    // Claude Code's config is plain JSON that grows to megabytes, and this is many times quicker.
    try {
      return JSON.parse(text) as unknown;
    } catch {
      return isBlankJsonc(text) ? {} : parseJsonc(text);
    }
  },
  set(text, keys, entry, earlier) {
    if (!isRecord(earlier)) return setJsoncProperty(text, keys, entry);
    // Key by key, so that the comments in the entry stay.
    return outdatedKeys(earlier, entry).reduce(
      (edited, key) => setJsoncProperty(edited, [...keys, key], entry[key]),
      text,
    );
  },
  remove: removeJsoncProperty,
};
