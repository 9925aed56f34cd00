import type { AsyncEntry } from '@napi-rs/keyring';

const service = 'Deckhand';
/** Windows takes 2,560 bytes an item, and tokens can be longer. */
const partChars = 1200;

/** Returns the number of parts that it is stored in. Throws if there is no keychain. */
export async function writeKeychain(id: string, value: string): Promise<number> {
  const encoded = Buffer.from(value).toString('base64');
  const parts = Math.max(1, Math.ceil(encoded.length / partChars));
  for (const [index, entry] of (await entriesOf(id, parts)).entries())
    await entry.setPassword(encoded.slice(index * partChars, (index + 1) * partChars));
  return parts;
}

export async function readKeychain(id: string, parts: number): Promise<string | undefined> {
  const pieces = [];
  for (const entry of await entriesOf(id, parts)) pieces.push(await entry.getPassword());
  return pieces.every(Boolean) ? Buffer.from(pieces.join(''), 'base64').toString() : undefined;
}

export async function deleteKeychain(id: string, parts: number): Promise<void> {
  for (const entry of await entriesOf(id, parts)) await entry.deleteCredential();
}

/** Why the keychain cannot be used, if it cannot. */
export function keychainProblem(): Promise<string | undefined> {
  return readKeychain('probe', 1).then(
    () => undefined,
    (error: Error) => error.message,
  );
}

async function entriesOf(id: string, parts: number): Promise<AsyncEntry[]> {
  const keyring = await import('@napi-rs/keyring');
  // On Linux the library would otherwise fall back on the kernel's keyring, which a restart empties.
  const options = { linux: { store: 'secret-service' } } as const;
  return Array.from(
    { length: parts },
    (_, part) => new keyring.AsyncEntry(service, `${id}/${part}`, options),
  );
}
