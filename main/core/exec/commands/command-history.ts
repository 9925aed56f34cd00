import type { CommandRecord } from '../../../contract/control/commands.ts';
import type { ControlInput } from '../../../contract/control/control.ts';
import { clipAround } from '../../../platform/strings.ts';
import type { HostEvents } from '../../access/events.ts';
import type { Database } from '../../store/database.ts';

const delayMs = 250;
const maxCommandChars = 4000;
const maxRecords = 20_000;

type NewCommandRecord = Omit<CommandRecord, 'id'>;

/** What was run. Records are stored after the reply has gone, many in one transaction. */
export class CommandHistory {
  readonly #database: Database;
  readonly #events: HostEvents;
  readonly #waiting: NewCommandRecord[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(database: Database, events: HostEvents) {
    this.#database = database;
    this.#events = events;
  }

  /** A job's second record completes its first. */
  add(entry: NewCommandRecord): void {
    this.#waiting.push({ ...entry, command: clipAround(entry.command, 0, maxCommandChars) });
    this.#timer ??= setTimeout(() => this.flush(), delayMs);
  }

  list({
    query = '',
    before = Number.MAX_SAFE_INTEGER,
    limit,
  }: ControlInput<'listCommands'>): CommandRecord[] {
    this.flush();
    return this.#database
      .sql<CommandRecord>(
        `SELECT id, started_at AS startedAt, tool, client, command, cwd, job_id AS jobId,
           exit_code AS exitCode, duration_ms AS durationMs
         FROM commands
         WHERE id < ? AND instr(lower(concat_ws(char(10), command, cwd, client)), lower(?))
         ORDER BY id DESC LIMIT ?`,
      )
      .all(before, query, limit);
  }

  expire(before: number): void {
    this.#database
      .sql('DELETE FROM commands WHERE started_at < ? OR id <= (SELECT max(id) FROM commands) - ?')
      .run(before, maxRecords);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const entries = this.#waiting.splice(0);
    if (entries.length === 0) return;
    try {
      const insert = this.#database.sql(
        `INSERT INTO commands
         VALUES (NULL, @startedAt, @tool, @client, @command, @cwd, @jobId, @exitCode, @durationMs)
         ON CONFLICT DO UPDATE SET exit_code = @exitCode, duration_ms = @durationMs`,
      );
      this.#database.transaction(() => entries.map((entry) => insert.run(entry)));
    } catch (error) {
      console.error('Cannot store the history of commands:', error);
    }
    this.#events.emit('history');
  }
}
