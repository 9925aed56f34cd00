import { randomUUID } from 'node:crypto';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { Failure } from '../../../platform/errors.ts';
import type { Database } from '../../store/database.ts';
import { deleteKeychain, readKeychain, writeKeychain } from './keychain.ts';

/** Shorter values are likely to occur in any text. */
const minRedactedChars = 4;
/** A shorter value, such as `postgres`, is likely to be ordinary data too. */
const minCharsInReplies = 12;

export interface CredentialName {
  kind: 'secret' | 'sign-in';
  /** A project, or empty for all. */
  scope: string;
  name: string;
}

export interface Credential extends CredentialName {
  /** New with each value. */
  id: string;
  /** In the keychain. With none, it is in a file. */
  parts: number;
}

/** Keeps values in the OS keychain, or where there is none in files that only their owner can read. */
export class CredentialStore {
  readonly #database: Database;
  readonly #folder: string;
  readonly #values = new Map<string, Promise<string | undefined>>();
  readonly #redacted = new Set<string>();

  constructor(stateFolder: string, database: Database) {
    this.#database = database;
    this.#folder = path.join(stateFolder, 'secrets');
  }

  list(kind: CredentialName['kind']): Credential[] {
    return this.#database
      .sql<Credential>('SELECT * FROM credentials WHERE kind = ? ORDER BY scope, name')
      .all(kind);
  }

  find({ kind, scope, name }: CredentialName): Credential | undefined {
    return this.#database
      .sql<Credential>('SELECT * FROM credentials WHERE kind = ? AND scope = ? AND name = ?')
      .get(kind, scope, name);
  }

  /** Undefined if it was removed behind Deckhand's back. */
  read({ id, parts }: Credential): Promise<string | undefined> {
    const value =
      this.#values.get(id) ??
      (parts > 0
        ? readKeychain(id, parts)
        : readFile(path.join(this.#folder, id), 'utf8').catch(() => undefined)
      ).catch((error: Error) => {
        this.#values.delete(id);
        throw new Failure(
          'unavailable',
          `The keychain cannot be read. Unlock it and try again: ${error.message}`,
        );
      });
    this.#values.set(id, value);
    return value;
  }

  /** The old value stays until the new one is stored. */
  async write(which: CredentialName, value: string): Promise<void> {
    const id = randomUUID();
    const parts = await writeKeychain(id, value).catch(async () => {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      await writeFile(path.join(this.#folder, id), value, { mode: 0o600, flush: true });
      return 0;
    });
    const old = this.find(which);
    this.#values.set(id, Promise.resolve(value));
    this.#database
      .sql('REPLACE INTO credentials VALUES (?, ?, ?, ?, ?)')
      .run(which.kind, which.scope, which.name, id, parts);
    if (old) await this.#erase(old).catch(console.error);
  }

  async remove(credential: Credential): Promise<void> {
    await this.#erase(credential);
    this.#database.sql('DELETE FROM credentials WHERE id = ?').run(credential.id);
  }

  /** From now on `redact` takes these out. */
  hide(...values: (string | undefined)[]): void {
    for (const value of values)
      if (value && value.length >= minRedactedChars)
        for (const form of [
          value,
          JSON.stringify(value).slice(1, -1),
          encodeURIComponent(value.toWellFormed()),
        ])
          this.#redacted.add(form);
  }

  readonly redact = (text: string): string => withoutValues(text, [...this.#redacted]);

  /** A server may repeat its token, in an error above all. Changes the reply in place. */
  redactReply(reply: object): void {
    const secrets = [...this.#redacted].filter(({ length }) => length >= minCharsInReplies);
    const objects = secrets.length > 0 ? [reply] : [];
    for (const object of objects) {
      for (const [key, value] of Object.entries(object) as [string, unknown][]) {
        if (typeof value === 'string') Reflect.set(object, key, withoutValues(value, secrets));
        else if (typeof value === 'object' && value !== null) objects.push(value);
      }
    }
  }

  async #erase({ id, parts }: Credential): Promise<void> {
    await (parts > 0
      ? deleteKeychain(id, parts)
      : rm(path.join(this.#folder, id), { force: true }));
    this.#values.delete(id);
  }
}

function withoutValues(text: string, values: string[]): string {
  return values.reduce((clean, value) => clean.replaceAll(value, '[secret]'), text);
}
