import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import {
  FAILURE,
  filesWithName,
  filesWithTodo,
  moduleFiles,
  NEW_NAME,
  OLD_NAME,
  READY,
} from './project.ts';

export type Call = (tool: string, args: Record<string, unknown>) => Promise<string>;
/** Does a task in `root`, and returns the reply that holds its answer. */
export type Script = (call: Call, root: string) => Promise<string>;

export interface Task {
  title: string;
  /** With each server's own tool for the job. FS runs no commands. */
  scripts: { fs?: Script; dc: Script; deckhand: Script };
  /** A one-liner that does the task for a server with a shell, though with no check and no undo. */
  oneLiner?: string;
  isPlainReading?: true;
  check(answer: string, root: string): void;
}

const TEST_RUN = 'node tests.js | grep -A2 FAIL';

export const shell = {
  dc:
    (command: string): Script =>
    (call, root) =>
      call('start_process', { command: `cd ${root} && ${command}`, timeout_ms: 5000 }),
  deckhand:
    (command: string): Script =>
    (call) =>
      call('shell_run', { command }),
};

export const TASKS: Task[] = [
  {
    title: 'Find the TODOs',
    scripts: { fs: readEverything, dc: commanderFind('TODO'), deckhand: deckhandFind('TODO') },
    oneLiner: 'grep -rn TODO src',
    check: (answer) => assert.ok(filesWithTodo.every((path) => answer.includes(path))),
  },
  {
    title: "Read a module's ten files",
    isPlainReading: true,
    scripts: {
      fs: readModule,
      dc: readModule,
      deckhand: (call) => call('read_files', { paths: moduleFiles }),
    },
    check: (answer, root) =>
      assert.ok(
        moduleFiles.every((path) =>
          answer.includes(readFileSync(join(root, path), 'utf8').split('\n').at(-3) ?? '\0'),
        ),
      ),
  },
  {
    title: 'Rename a symbol across 30 files',
    scripts: {
      fs: renameEach(readEverything, (path) => [
        'edit_file',
        { path, edits: [{ oldText: OLD_NAME, newText: NEW_NAME }] },
      ]),
      dc: renameEach(commanderFind(OLD_NAME), (path) => [
        'edit_block',
        { file_path: path, old_string: OLD_NAME, new_string: NEW_NAME },
      ]),
      deckhand: (call) =>
        call('ops_batch', {
          steps: [{ op: 'replace_text', glob: 'src', pattern: OLD_NAME, replacement: NEW_NAME }],
          idempotency_key: 'rename',
        }),
    },
    oneLiner: `grep -rl ${OLD_NAME} src | xargs sed -i s/${OLD_NAME}/${NEW_NAME}/g`,
    check: (_answer, root) =>
      assert.ok(
        filesWithName.every((path) => readFileSync(join(root, path), 'utf8').includes(NEW_NAME)),
      ),
  },
  {
    title: 'Run the tests and find the failure',
    scripts: { dc: shell.dc(TEST_RUN), deckhand: shell.deckhand(TEST_RUN) },
    check: (answer) => assert.ok(answer.includes(FAILURE)),
  },
  {
    title: 'Start a dev server and wait for it',
    scripts: {
      // DC cannot wait for a line, so it waits a time that happens to be long enough.
      dc: (call, root) =>
        call('start_process', { command: `node ${root}/server.js`, timeout_ms: 2000 }),
      deckhand: (call) => call('job_start', { command: 'node server.js', wait_for: READY }),
    },
    check: (answer) => assert.ok(answer.includes(READY)),
  },
];

function deckhandFind(pattern: string): Script {
  return (call) => call('grep_files', { pattern, path: 'src' });
}

/** Its first reply shows only a few hits. The wait stands for an agent's turn, so it never polls. */
function commanderFind(pattern: string): Script {
  return async (call, root) => {
    const started = await call('start_search', {
      path: join(root, 'src'),
      pattern,
      searchType: 'content',
      contextLines: 0,
    });
    await setTimeout(500);
    return call('get_more_search_results', { sessionId: /session: (\S+)/.exec(started)?.[1] });
  };
}

/** FS cannot search in files. */
async function readEverything(call: Call, root: string): Promise<string> {
  const listed = await call('search_files', { path: root, pattern: 'src/**/*.ts' });
  return call('read_multiple_files', { paths: listed.split('\n') });
}

function readModule(call: Call, root: string): Promise<string> {
  return call('read_multiple_files', { paths: moduleFiles.map((path) => join(root, path)) });
}

function renameEach(find: Script, edit: (path: string) => Parameters<Call>): Script {
  return async (call, root) => {
    assertFound(await find(call, root));
    for (const path of filesWithName) await call(...edit(join(root, path)));
    return '';
  };
}

function assertFound(reply: string): void {
  assert.ok(filesWithName.every((path) => reply.includes(path)));
}
