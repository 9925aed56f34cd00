import path from 'node:path';
import type Sqlite from 'better-sqlite3';
import { covers, type Level } from '../../../contract/access.ts';
import { isInside } from '../../../platform/paths.ts';

interface RootRow {
  path: string;
  level: Level;
  shared: number;
  scopes: string;
}

/**
 * A root had one level for everyone who reached it, and they reached the roots inside it too. So
 * each of them gets a grant on it, and on each root inside it at that root's level.
 */
export function grants(sqlite: Sqlite.Database): void {
  sqlite.exec(`
    CREATE TABLE grants (
      folder TEXT NOT NULL,
      kind TEXT NOT NULL,
      name TEXT NOT NULL,
      level TEXT NOT NULL,
      PRIMARY KEY (folder, kind, name)
    ) STRICT;
    -- A refusal used to cover every level.
    ALTER TABLE refusals ADD COLUMN level TEXT NOT NULL DEFAULT 'read';`);

  const roots = sqlite.prepare<[], RootRow>('SELECT * FROM roots ORDER BY path').all();
  const insert = sqlite.prepare('INSERT OR IGNORE INTO grants VALUES (?, ?, ?, ?)');
  for (const { path: folder, level } of roots) {
    const around = roots.filter((outer) => isInside(outer.path, folder));
    // An own grant only limits the agents of an outer folder, unless it names that folder.
    const isHigher = around.some((outer) => !covers(outer.level, level));
    insert.run(folder, 'own', isHigher ? around[0]?.path : folder, level);
    if (around.some(({ shared }) => shared)) insert.run(folder, 'everyone', '', level);
    for (const scope of around.flatMap(scopesOf)) {
      if (!around.some((outer) => isInside(outer.path, scope)))
        insert.run(folder, path.isAbsolute(scope) ? 'project' : 'client', scope, level);
    }
  }
  sqlite.exec('DROP TABLE roots');
}

function scopesOf({ scopes }: RootRow): string[] {
  try {
    return JSON.parse(scopes) as string[];
  } catch {
    throw Object.assign(new Error('a record is garbled'), { code: 'SQLITE_CORRUPT' });
  }
}
