import { hash } from 'node:crypto';
import { getNodeValue } from 'jsonc-parser';
import { Failure, toFailure } from '../../../platform/errors.ts';
import { isRecord } from '../../../platform/json.ts';
import { describePosition } from '../../text/jsonc.ts';
import { toServerConfig, type ServerConfig } from './server-config.ts';
import { findEntries, type Property } from './syntax-tree.ts';

const maxEntries = 100;
const maxDefinitionChars = 32_000;

export interface ManifestEntry {
  name: string;
  enabled: boolean;
  /** All but the on/off flags, in one spelling whatever the file's layout and order. */
  definition: string;
  hash: string;
  /** An entry has either a config or a problem. */
  config?: ServerConfig;
  problem?: string;
}

/** Throws if the file as a whole is broken. A broken entry carries its problem. */
export function parseManifest(text: string): ManifestEntry[] {
  const entries = findEntries(text);
  if (entries.size > maxEntries) {
    throw new Failure('too_large', `it has ${entries.size} servers; the limit is ${maxEntries}.`);
  }
  return Array.from(entries.values(), (property) => parseEntry(text, property));
}

/** An entry that is in no file yet. */
export function toEntry(name: string, definition: object): ManifestEntry {
  return parseManifest(JSON.stringify({ mcpServers: { [name]: definition } }))[0] as ManifestEntry;
}

function parseEntry(text: string, { name, node, value }: Property): ManifestEntry {
  const given: unknown = getNodeValue(value);
  const { disabled, enabled, ...rest } = isRecord(given) ? given : {};
  const definition = JSON.stringify(rest, withSortedKeys, 2);
  const entry = {
    name,
    enabled: disabled !== true && enabled !== false,
    definition: definition.slice(0, maxDefinitionChars),
    hash: hash('sha256', definition),
  };
  try {
    assertReadable(name + definition);
    return { ...entry, config: toServerConfig(given) };
  } catch (error) {
    return {
      ...entry,
      problem: `The entry ${describePosition(text, node.offset)}: ${toFailure(error).message}`,
    };
  }
}

function assertReadable(definition: string): void {
  if (definition.length > maxDefinitionChars) {
    throw new Failure('too_large', `it is longer than ${maxDefinitionChars} characters.`);
  }
  if (definition.includes('\uFFFD')) {
    throw new Failure('encoding', 'it is not valid UTF-8; save the file as UTF-8.');
  }
}

function withSortedKeys(_key: string, value: unknown): unknown {
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)));
}
