import { setImmediate as nextTurn } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Failure, toFailure } from '../../../platform/errors.ts';
import { isRecord } from '../../../platform/json.ts';
import { openConfigText, readConfigFile, type ConfigFile } from '../../text/config-file.ts';
import { jsoncFormat, type ConfigFormat } from './config-format.ts';
import type { ServerEntry } from './server-entry.ts';

const entryName = 'deckhand';

export interface ClientConfig {
  file: ConfigFile;
  /** Deckhand's entry, or undefined if there is none. */
  entry: unknown;
  /** The file's bytes with this entry, or with none, and nothing else changed. */
  bytesWith(entry: ServerEntry | undefined): Promise<Buffer>;
}

/** Opens a client's config. Throws, naming the file and the cause, if it cannot be edited safely. */
export async function openClientConfig(name: string, serversKey: string): Promise<ClientConfig> {
  const file = await readConfigFile(name);
  const format = await formatOf(name);
  const { text, encode } = openConfigText(file);
  const keys = [serversKey, entryName];
  /** A config can be megabytes long, so yield to the event loop before each pass. */
  async function pass<Result>(work: () => Result): Promise<Result> {
    await nextTurn();
    try {
      return work();
    } catch (error) {
      const { code, message } = toFailure(error);
      throw new Failure(code, `${name} is left as it is: ${message}`, { cause: error });
    }
  }

  const before = await pass(() => split(format, text, serversKey));
  function hasOnlyEntryChanged(edited: string, entry: ServerEntry | undefined): boolean {
    try {
      const after = split(format, edited, serversKey);
      return isDeepStrictEqual(after.rest, before.rest) && (after.entry === undefined) === !entry;
    } catch {
      return false;
    }
  }
  function assertOnlyEntryChanged(edited: string, entry: ServerEntry | undefined): void {
    if (hasOnlyEntryChanged(edited, entry)) return;
    throw new Failure(
      'unsupported',
      `${serversKey} is written in a form that Deckhand cannot edit safely. Change it by hand.`,
    );
  }
  async function bytesWith(entry: ServerEntry | undefined): Promise<Buffer> {
    const edited = await pass(() =>
      entry ? format.set(text, keys, entry, before.entry) : format.remove(text, keys),
    );
    await pass(() => assertOnlyEntryChanged(edited, entry));
    return pass(() => encode(edited));
  }
  return { file, entry: before.entry, bytesWith };
}

/** All that it holds, which is nothing if it is missing. */
export async function readClientConfig(name: string): Promise<unknown> {
  return (await formatOf(name)).parse(openConfigText(await readConfigFile(name)).text);
}

async function formatOf(name: string): Promise<ConfigFormat> {
  return name.endsWith('.toml') ? (await import('./toml-format.ts')).tomlFormat : jsoncFormat;
}

/** Deckhand's entry, and all the rest. */
function split(
  format: ConfigFormat,
  text: string,
  serversKey: string,
): { entry: unknown; rest: unknown } {
  const config = format.parse(text);
  if (!isRecord(config)) throw new Failure('invalid_config', 'its top level is not an object.');
  const { [serversKey]: servers = {}, ...settings } = config;
  if (!isRecord(servers)) throw new Failure('invalid_config', `${serversKey} is not an object.`);
  const { [entryName]: entry, ...others } = servers;
  return { entry, rest: [settings, others] };
}
