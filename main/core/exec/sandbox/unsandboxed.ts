import { Failure } from '../../../platform/errors.ts';
import { scopeOf, type Caller } from '../../access/caller.ts';
import type { Requests } from '../../access/requests.ts';

const answerLifeMs = 10 * 60_000;

export interface UnsandboxedCommand {
  command: string;
  cwd: string;
  shell: string;
  /** Undefined for a command that is waited for. */
  job?: { pty: boolean } | undefined;
}

/** Lets the user allow one command, once, outside the sandbox. */
export class UnsandboxedCommands {
  readonly #requests: Requests;
  /** Each waits for the call to be sent again. */
  readonly #answers = new Map<string, boolean>();

  constructor(requests: Requests) {
    this.#requests = requests;
  }

  async require(
    caller: Caller,
    { command, cwd, shell, job }: UnsandboxedCommand,
    signal: AbortSignal,
  ): Promise<void> {
    const [scope, { client }] = [scopeOf(caller), caller];
    const key = JSON.stringify(['command', scope, client, cwd, shell, command, job]);
    const answer = (isAllowed: boolean): void => {
      this.#answers.set(key, isAllowed);
      setTimeout(() => this.#answers.delete(key), answerLifeMs).unref();
    };
    const purpose = `run this ${job ? 'as a job' : 'once'}, with all your rights and no sandbox`;
    const question = {
      key,
      details: { kind: 'command', command, folder: cwd, client, scope, purpose } as const,
      plan: () => ({
        effects: [
          'It runs once. So do the scripts that it starts, which the agent may have changed.',
        ],
        warnings: job?.pty
          ? ['It gets a terminal, in which the agent can type anything that the program takes.']
          : [],
        apply: () => answer(true),
      }),
      refuse: () => answer(false),
      isSettled: () => this.#answers.has(key),
    };
    const id = question.isSettled() ? undefined : await this.#requests.ask(question, signal);
    const isAllowed = this.#answers.get(key);
    if (isAllowed) return void this.#answers.delete(key);
    throw new Failure(
      'approval_required',
      isAllowed === false
        ? 'The user refused to run this outside the sandbox. Do not ask again.'
        : `Leaving the sandbox needs the user's approval each time. ${this.#requests.advice(id)}`,
    );
  }
}
