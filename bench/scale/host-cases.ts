import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sourceText } from '../data/source-text.ts';
import { connect } from '../session.ts';
import { measureCall, thrice, type ScaleCase, type Stage } from './case.ts';

export const shellTools: ScaleCase = (stage) =>
  thrice(async () => {
    const path = join(stage.root, 'written.ts');
    const content = `${sourceText('written', 800_000 * stage.times)}old`;
    await measureCall(
      stage,
      '`write_file` of 8 MB',
      'write_file',
      { path, content },
      /bytes_written/,
    );
    await measureCall(
      stage,
      '`edit_file` in it',
      'edit_file',
      { path, old_text: 'old', new_text: 'new' },
      /"replacements":1/,
    );
    const code = `print('x' * ${5_000_000 * stage.times})`;
    await measureCall(
      stage,
      '`run_python` that prints 50 MB',
      'run_python',
      { code },
      /"exit_code":0/,
    );
    const job = {
      command: `seq ${100_000 * stage.times}; echo done`,
      pty: true,
      wait_for: 'done',
      wait_ms: 60_000,
    };
    await measureCall(
      stage,
      '`job_start` until a million lines have passed its terminal',
      'job_start',
      job,
      /"matched":(?!false|null)/,
    );
    await measureCall(stage, '`process_list` (one size)', 'process_list', {}, /working_set_bytes/);
    await measureCall(
      stage,
      '`file_lockers` (one size)',
      'file_lockers',
      { path },
      /"lockers":\[\]/,
    );
  });

export const manyChanges: ScaleCase = (stage) =>
  thrice(async () => {
    const { session, times } = stage;
    const files = 1000 * times;
    const command = `mkdir made; for n in {1..${files}}; do echo old $n $$ > made/$n; done`;
    const reply = await stage.measure('A command that makes 10,000 files', () =>
      session.call('shell_run', { command }),
    );
    const { details_ref: ref } = JSON.parse(reply) as { details_ref: string };
    await measureCommand(
      stage,
      '`deckhand diff` of it',
      ['diff', ref],
      new RegExp(`\\+old ${files} `),
    );
    await measureCall(
      stage,
      '`read_files` of their folder',
      'read_files',
      { paths: ['made'] },
      /made/,
    );
    const steps = {
      '`replace_text` in all of them': {
        op: 'replace_text',
        glob: 'made/*',
        pattern: 'old',
        replacement: 'new',
      },
      '`move` of their folder': { op: 'move', path: 'made', to: 'moved' },
    };
    for (const [title, step] of Object.entries(steps)) {
      const batch = { steps: [step], idempotency_key: crypto.randomUUID() };
      await measureCall(stage, title, 'ops_batch', batch, new RegExp(`"files":${files}\\b`));
    }
    await measureCommand(stage, '`deckhand rewind` of all that', ['rewind', ref, '--yes'], /Done/);
  });

export const manyJobs: ScaleCase = async (stage) => {
  const lanes = Array.from({ length: 2 }, async () => {
    for (let count = 0; count < (stage.times === 1 ? 50 : 450); count += 1) {
      await stage.session.call('job_start', { command: 'true', wait_ms: 10_000 });
    }
  });
  await Promise.all(lanes);
  await thrice(async () => {
    await measureCall(stage, '`job_list` with 1,000 finished jobs', 'job_list', {}, /job_id/);
    await measureCommand(stage, '`deckhand jobs list` with them', ['jobs', 'list'], /true/);
  });
};

/** The history has been filled to this stage's size before its host started. */
export const commandLine: ScaleCase = (stage) =>
  thrice(async () => {
    await measureCommand(
      stage,
      '`deckhand history` with 100,000 entries',
      ['history', '--all'],
      /deckhand-bench/,
    );
    await measureCommand(
      stage,
      '`deckhand history --search` for the oldest',
      ['history', '--all', '--search', 'oldest'],
      /completed/,
    );
    await measureCommand(stage, '`deckhand status` beside them', ['status'], /running/);
    await measureCommand(stage, '`deckhand roots list` beside them', ['roots', 'list'], /full/);
    await measureCommand(
      stage,
      '`deckhand clients list` beside them',
      ['clients', 'list'],
      /codex/,
    );
    await measureCommand(stage, '`deckhand doctor` beside them', ['doctor'], /ripgrep/i);
  });

export const manyClients: ScaleCase = async (stage) => {
  const { bench, deckhand, root, times } = stage;
  const sessions = await Promise.all(
    Array.from({ length: times === 1 ? 3 : 32 }, () => connect(bench, deckhand.bridge())),
  );
  await thrice(() =>
    stage.measure('32 clients, each reading and editing 20 times', () =>
      Promise.all(
        sessions.map(async (session, index) => {
          const path = `client-${index}`;
          writeFileSync(join(root, path), 'v0');
          for (let round = 0; round < 20; round += 1) {
            assert.ok(
              (await session.call('ops_batch', { steps: [{ op: 'read_text', path }] })).includes(
                `"v${round}"`,
              ),
            );
            const steps = [
              { op: 'replace_text', path, pattern: `v${round}`, replacement: `v${round + 1}` },
            ];
            await session.call('ops_batch', { steps, idempotency_key: crypto.randomUUID() });
          }
        }),
      ),
    ),
  );
  await Promise.all(sessions.map((session) => session.close()));
};

async function measureCommand(
  stage: Stage,
  title: string,
  args: string[],
  expected: RegExp,
): Promise<void> {
  assert.match(await stage.measure(title, () => stage.deckhand.cli(args)), expected);
}
