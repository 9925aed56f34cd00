import type { Reply } from '../../mcp/json-rpc.ts';
import { Failure } from '../../platform/errors.ts';
import { clipAround } from '../../platform/strings.ts';
import type { Caller } from '../access/caller.ts';
import type { HostEvents } from '../access/events.ts';
import { isSecretName, isSecretValue } from '../exec/process/secret-variables.ts';
import type { Database } from '../store/database.ts';
import { newRef, type Entry } from '../timeline/entry.ts';
import type { Timeline } from '../timeline/timeline.ts';
import type { CredentialStore } from './credentials/credential-store.ts';

const delayMs = 100;
const maxArgumentChars = 2000;
const maxErrorChars = 500;

export interface FinishedCall {
  caller: Caller;
  server: string;
  tool: string;
  arguments: unknown;
  elapsedMs: number;
  outcome: Reply | Failure;
}

interface CallLogDependencies {
  database: Database;
  timeline: Timeline;
  credentials: CredentialStore;
  events: HostEvents;
}

/** Puts calls to mounted servers in the timeline, after their replies have gone. */
export class CallLog {
  readonly #deps: CallLogDependencies;
  readonly #waiting: FinishedCall[] = [];

  constructor(deps: CallLogDependencies) {
    this.#deps = deps;
  }

  add(call: FinishedCall): void {
    if (this.#waiting.push(call) === 1) setTimeout(() => this.flush(), delayMs).unref();
  }

  flush(): void {
    const { database, timeline, events } = this.#deps;
    const calls = this.#waiting.splice(0);
    if (calls.length === 0) return;
    try {
      database.transactionWithoutSync(() =>
        calls.forEach((call) => timeline.entries.insert(this.#entryOf(call))),
      );
    } catch (error) {
      console.error('Cannot record calls:', error);
    }
    events.emit('history');
  }

  #entryOf({
    caller,
    server,
    tool,
    arguments: given = {},
    elapsedMs,
    outcome,
  }: FinishedCall): Entry {
    const clean = (text: string, maxChars: number): string =>
      clipAround(this.#deps.credentials.redact(text), 0, maxChars);
    const error = errorOf(outcome);
    const project = caller.project ?? caller.workingFolder;
    return {
      ref: newRef(),
      kind: 'call',
      project,
      session: caller.id,
      status: error ? (error.code === 'cancelled' ? 'killed' : 'failed') : 'completed',
      isChanging: true,
      facts: {
        tool,
        client: caller.client,
        root: project,
        demands: {},
        command: `${server}: ${tool}`,
        elapsedMs: Math.round(elapsedMs),
        output: clean(JSON.stringify(given, withoutTokens), maxArgumentChars),
        failure: error && { code: error.code, error: clean(error.message, maxErrorChars) },
      },
    };
  }
}

function withoutTokens(key: string, value: unknown): unknown {
  if (typeof value !== 'string') return value;
  const start = value.slice(0, 2 * maxArgumentChars);
  return (isSecretName(key) && key !== 'key') || isSecretValue(start) ? '[secret]' : start;
}

function errorOf(outcome: Reply | Failure): { code: string; message: string } | undefined {
  if (outcome instanceof Failure) return outcome;
  const { isError, content } = (outcome.result ?? {}) as {
    isError?: boolean;
    content?: { text?: unknown }[];
  };
  const text = outcome.error?.message ?? (isError && (content?.[0]?.text ?? 'The tool failed.'));
  return text
    ? { code: 'failed', message: typeof text === 'string' ? text : 'The tool failed.' }
    : undefined;
}
