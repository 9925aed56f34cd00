import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import {
  clientIds,
  type ClientEdit,
  type ClientId,
  type ClientSummary,
} from '../../../contract/control/setup.ts';
import { Failure, toFailure } from '../../../platform/errors.ts';
import { absent, fileEntry, isSameContent } from '../../disk/entry.ts';
import { loadedFile } from '../../disk/read-entry.ts';
import { replaceConfigFile, type ConfigFile } from '../../text/config-file.ts';
import { fileDiff } from '../../text/file-diff.ts';
import { programOnPath, type Computer } from '../computer.ts';
import { assertPermanentInstall, type Installation } from '../own-command.ts';
import { openClientConfig, type ClientConfig } from './client-config.ts';
import { ConfigBackup } from './config-backup.ts';
import { knownClients } from './known-clients.ts';
import { outdatedKeys, wantedEntry, type ServerEntry } from './server-entry.ts';

type Action = 'connect' | 'disconnect';

/** Registers the bridge with clients, by editing their configs. */
export class Clients {
  readonly #computer: Computer;
  readonly #installation: Installation;

  constructor(computer: Computer, installation: Installation) {
    this.#computer = computer;
    this.#installation = installation;
  }

  list(): Promise<ClientSummary[]> {
    return Promise.all(clientIds.map((id) => this.#describe(id)));
  }

  async preview(id: ClientId, action: Action): Promise<ClientEdit> {
    return (await this.#plan(id, action)).edit;
  }

  /** With a token, makes exactly the previewed edit, or none. */
  async apply(id: ClientId, action: Action, token?: string): Promise<ClientSummary> {
    const { edit, write } = await this.#plan(id, action);
    if (token !== undefined && token !== edit.token) {
      const text = `${edit.file} has changed since the preview, so it was left as it is. Try again.`;
      throw new Failure('changed_meanwhile', text);
    }
    if (edit.diff) await write();
    return this.#describe(id);
  }

  snippet(): string {
    const deckhand = wantedEntry({}, undefined, this.#computer, this.#installation);
    return JSON.stringify({ mcpServers: { deckhand } }, null, 2);
  }

  async #describe(id: ClientId): Promise<ClientSummary> {
    const client = knownClients[id];
    const file = this.#fileOf(id);
    const isInstalled =
      [file, client.ownFolder?.(this.#computer) ?? path.dirname(file)].some(existsSync) ||
      (client.program !== undefined && programOnPath(this.#computer, client.program) !== undefined);
    const summary = { id, name: client.name, file, isInstalled, problem: null };
    try {
      const { entry } = await this.#open(id);
      if (entry === undefined) return { ...summary, state: 'not_connected' };
      const keys = outdatedKeys(entry, this.#wanted(id, entry));
      if (keys.length === 0) return { ...summary, state: 'connected' };
      if (keys.includes('enabled') || keys.includes('disabled'))
        return { ...summary, state: 'off' };
      const problem = `Its entry does not suit this Deckhand in: ${keys.join(', ')}.`;
      return { ...summary, state: 'outdated', problem };
    } catch (error) {
      return { ...summary, state: 'unreadable', problem: toFailure(error, file).message };
    }
  }

  async #plan(
    id: ClientId,
    action: Action,
  ): Promise<{ edit: ClientEdit; write: () => Promise<void> }> {
    const config = await this.#open(id);
    const backup = new ConfigBackup(this.#installation.stateFolder, config.file);
    const present = backup.current();
    const original = config.entry === undefined ? present : backup.load();
    let { bytes } = present;
    if (action === 'connect') {
      assertPermanentInstall(this.#installation);
      const wanted = this.#wanted(id, config.entry);
      if (outdatedKeys(config.entry, wanted).length > 0) bytes = await config.bytesWith(wanted);
    } else {
      bytes = original ? original.bytes : await config.bytesWith(undefined);
    }

    async function write(): Promise<void> {
      if (action === 'connect' && original && bytes) backup.save(original, bytes);
      // Clients keep keys and tokens in these files.
      await replaceConfigFile(config.file, bytes, 0o600);
      if (action === 'disconnect') backup.remove(original);
    }
    return { edit: await describeEdit(this.#fileOf(id), config.file, bytes), write };
  }

  #fileOf(id: ClientId): string {
    return path.resolve(knownClients[id].configFile(this.#computer));
  }

  #open(id: ClientId): Promise<ClientConfig> {
    return openClientConfig(this.#fileOf(id), knownClients[id].serversKey);
  }

  #wanted(id: ClientId, earlier: unknown): ServerEntry {
    return wantedEntry(knownClients[id], earlier, this.#computer, this.#installation);
  }
}

async function describeEdit(
  file: string,
  { filePath, entry: before }: ConfigFile,
  bytes: Buffer | undefined,
): Promise<ClientEdit> {
  const after = bytes ? await fileEntry(bytes, {}) : absent;
  const versions = [before, after].map((each) => each.kind === 'file' && each.sha256);
  return {
    file,
    diff: isSameContent(before, after)
      ? ''
      : fileDiff(file, before, after, (version) => loadedFile(file, version).bytes),
    token: hash('sha256', JSON.stringify([filePath, ...versions])),
  };
}
