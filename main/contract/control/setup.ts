import { z } from 'zod';
import type { Preferences } from '../preferences.ts';
import { method, text } from './method.ts';

export const clientIds = [
  'claude-code',
  'claude-desktop',
  'codex',
  'cursor',
  'vscode',
  'gemini',
  'zed',
  'opencode',
  'omp',
] as const;
export type ClientId = (typeof clientIds)[number];

export interface ClientSummary {
  id: ClientId;
  name: string;
  /** The config that Deckhand edits. It need not exist yet. */
  file: string;
  isInstalled: boolean;
  /** Connecting mends an entry that is `off` or `outdated`. An `unreadable` config is left alone. */
  state: 'not_connected' | 'connected' | 'off' | 'outdated' | 'unreadable';
  /** Why it is outdated or unreadable. */
  problem: string | null;
}

export interface ClientEdit {
  file: string;
  /** A unified diff with `---` and `+++` lines, or empty if there is nothing to change. */
  diff: string;
  /** A hash of the file before and after. Passing it back applies exactly this edit, or none. */
  token: string;
}

/** Something on the computer that a person switches on or off. */
export interface ToggleState {
  isOn: boolean;
  /** False where it cannot be switched; `note` then says why. */
  isAvailable: boolean;
  /** What switching it on writes. */
  filePath: string | null;
  /** Anything more that the user should know or do. */
  note: string | null;
}

export interface PreferenceState {
  file: string;
  values: Preferences;
  defaults: Preferences;
}

const client = z.enum(clientIds);

/** These need no state folder, and depend on the environment of the process that answers. */
export const clientMethods = {
  listClients: method({})<ClientSummary[]>(),
  previewClient: method({ client, action: z.enum(['connect', 'disconnect']) })<ClientEdit>(),
  /** Fails with `changed_meanwhile` if the config is no longer as previewed. */
  connectClient: method({ client, token: text })<ClientSummary>(),
  disconnectClient: method({ client, token: text.optional() })<ClientSummary>(),
  /** JSON to paste into the config of any other client. */
  getClientSnippet: method({})<string>(),
};

export const setupMethods = {
  ...clientMethods,
  getStartAtLogin: method({})<ToggleState>(),
  setStartAtLogin: method({ isOn: z.boolean() })<ToggleState>(),
  getCommandOnPath: method({})<ToggleState>(),
  setCommandOnPath: method({ isOn: z.boolean() })<ToggleState>(),
  getPreferences: method({})<PreferenceState>(),
  /** Sets the given ones and leaves the rest. The store checks each value. */
  setPreferences: method({
    values: z.record(z.string(), z.unknown()) as z.ZodType<Partial<Preferences>>,
  })<PreferenceState>(),
  /** Unlike `status`, it answers with no host running. */
  isPaused: method({})<boolean>(),
};
