import { readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type Sqlite from 'better-sqlite3';
import type { Database } from '../store/database.ts';
import type { ContentStore } from './content-store.ts';
import { ContentWriter } from './content-writer.ts';

const rowsPerTurn = 2000;

const referenceOf = (column: string): string =>
  `coalesce(${column} ->> 'sha256', ${column} ->> 'copy')`;

/** Part of a hash takes far less memory than all of it, and a collision only keeps some garbage. */
const keyOf = (name: string): number => Number.parseInt(name.slice(0, 13), 16);

/**
 * Removes the content that no kept change and no snapshot refers to. A pack is rewritten once half
 * of it is garbage or, if `isThorough`, any of it.
 */
export async function collectGarbage(store: ContentStore, isThorough = false): Promise<void> {
  const pins = (store.pinsDuringCollection = new Set(store.pins));
  try {
    const used = await findReferences(store.database);
    const isNeeded = (name: string): boolean =>
      used.has(keyOf(name)) || pins.values().some((each) => each.has(name));
    const usedBytes = await dropUnused(store.database, isNeeded);
    await compact(store, usedBytes, isThorough, isNeeded);

    const isPack = store.database.sql('SELECT 1 FROM packs WHERE name = ?');
    for (const name of readdirSync(store.folder)) {
      if (!isPack.get(name) && !isNeeded(name))
        await rm(path.join(store.folder, name), { recursive: true, force: true });
    }
  } finally {
    store.pinsDuringCollection = undefined;
  }
}

async function findReferences(database: Database): Promise<Set<number>> {
  const used = new Set<number>();
  const note = (name: string | null): unknown => name && used.add(keyOf(name));
  // Snapshots first: what leaves one meanwhile goes into a change, which is read afterwards.
  const files = database.sql<{
    snapshot: number;
    folder: string;
    name: string;
    held: string | null;
  }>(
    `SELECT snapshot, folder, name, ${referenceOf('version')} AS held FROM snapshot_files
     WHERE (snapshot, folder, name) > (@snapshot, @folder, @name) ORDER BY 1, 2, 3 LIMIT ${rowsPerTurn}`,
  );
  await forEachPage(files, { snapshot: 0, folder: '', name: '', held: null }, (row) =>
    note(row.held),
  );
  const changes = database.sql<{ id: number; old?: string | null; new?: string | null }>(
    `SELECT changes.id, iif(content_bytes IS NULL, NULL, ${referenceOf('before')}) AS old,
       iif(content_bytes IS NULL, NULL, ${referenceOf('after')}) AS new
     FROM changes JOIN entries ON entries.id = entry WHERE changes.id > @id ORDER BY 1 LIMIT ${rowsPerTurn}`,
  );
  await forEachPage(changes, { id: 0 }, (row) => [row.old ?? null, row.new ?? null].map(note));
  return used;
}

/** Returns how much of each pack is still in use, by its id. */
async function dropUnused(
  database: Database,
  isNeeded: (name: string) => boolean,
): Promise<Map<number, number>> {
  const usedBytes = new Map<number, number>();
  const remove = database.sql('DELETE FROM contents WHERE hash = unhex(?)');
  await forEachContent(database, ({ sha256, pack, size }) => {
    if (isNeeded(sha256)) usedBytes.set(pack, (usedBytes.get(pack) ?? 0) + size);
    else remove.run(sha256);
  });
  return usedBytes;
}

async function compact(
  store: ContentStore,
  usedBytes: Map<number, number>,
  isThorough: boolean,
  isNeeded: (name: string) => boolean,
): Promise<void> {
  const { database } = store;
  const packs = database
    .sql<{ id: number; name: string; size: number }>('SELECT id, name, size FROM packs')
    .all();
  const isSparse = ({ id, name, size }: (typeof packs)[number]): boolean =>
    !isNeeded(name) && (usedBytes.get(id) ?? -1) < size * (isThorough ? 1 : 0.5);
  const sparse = new Map(packs.filter(isSparse).map(({ id }) => [id, [] as string[]]));
  const remove = database.sql('DELETE FROM packs WHERE id = ?');
  if (sparse.keys().some((id) => usedBytes.has(id)))
    await forEachContent(database, ({ sha256, pack }) => sparse.get(pack)?.push(sha256));
  // Empty ones first, which needs no room on the disk.
  database.transaction(() => {
    for (const [id, hashes] of sparse) if (hashes.length === 0) remove.run(id);
  });
  for (const [id, hashes] of sparse) {
    if (hashes.length === 0) continue;
    using writer = new ContentWriter(store);
    try {
      for (const sha256 of hashes) await writer.addAnew(sha256, store.read(sha256));
      await writer.flush();
      database.transaction(() => {
        writer.commit();
        remove.run(id);
      });
    } catch (error) {
      console.error('Cannot rewrite a pack of the content store:', error);
    }
  }
}

function forEachContent(
  database: Database,
  visit: (content: { sha256: string; pack: number; size: number }) => unknown,
): Promise<void> {
  const page = database.sql<{ sha256: string; pack: number; size: number }>(
    `SELECT lower(hex(hash)) AS sha256, pack, size FROM contents
     WHERE hash > unhex(@sha256) ORDER BY hash LIMIT ${rowsPerTurn}`,
  );
  return forEachPage(page, { sha256: '', pack: 0, size: 0 }, visit, (work) =>
    database.transactionWithoutSync(work),
  );
}

/** The statement takes the last row of the page before as its parameters. */
async function forEachPage<Row>(
  page: Sqlite.Statement<unknown[], Row>,
  start: Row,
  visit: (row: Row) => unknown,
  around = (work: () => void): void => work(),
): Promise<void> {
  for (let last: Row | undefined = start; last; await nextTurn()) {
    const rows: Row[] = page.all(last);
    around(() => rows.forEach(visit));
    last = rows.at(-1);
  }
}
