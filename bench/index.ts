// Started by `npm run bench`, which packages the app and supplies the peers and a desktop.
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { z } from 'zod';
import { formatReport, hardware } from './report.ts';
import { runScale } from './scale/run-scale.ts';
import type { Row, Workload } from './workload.ts';
import { commands } from './workloads/commands.ts';
import { connectCold } from './workloads/connect-cold.ts';
import { connectWarm } from './workloads/connect-warm.ts';
import { edit } from './workloads/edit.ts';
import { find } from './workloads/find.ts';
import { handOver } from './workloads/hand-over.ts';
import { idle } from './workloads/idle.ts';
import { memory } from './workloads/memory.ts';
import { ping } from './workloads/ping.ts';
import { plainText } from './workloads/plain-text.ts';
import { proxy } from './workloads/proxy.ts';
import { read } from './workloads/read.ts';
import { firstCapture, recording, rewind } from './workloads/recording.ts';
import { repeatedSearch } from './workloads/repeated-search.ts';
import { revoke } from './workloads/revoke.ts';
import { sandbox } from './workloads/sandbox.ts';
import { search } from './workloads/search.ts';
import { tasks } from './workloads/tasks.ts';
import { toolsList } from './workloads/tools-list.ts';
import { window } from './workloads/window.ts';

const WORKLOADS: Record<string, Workload> = {
  'connect-warm': connectWarm,
  'connect-cold': connectCold,
  'tools-list': toolsList,
  'plain-text': plainText,
  read,
  edit,
  search,
  'repeated-search': repeatedSearch,
  find,
  commands,
  'hand-over': handOver,
  revoke,
  memory,
  idle,
  ping,
  recording,
  'first-capture': firstCapture,
  rewind,
  sandbox,
  proxy,
  window,
  tasks,
};

const filters = process.argv.slice(2);
const isScale = filters[0] === 'scale';
const chosen = Object.entries(WORKLOADS).filter(
  ([name]) => !isScale && (filters.length === 0 || filters.some((filter) => name.includes(filter))),
);
if (chosen.length === 0 && !isScale) {
  console.error(`No workload matches. There are: ${Object.keys(WORKLOADS).join(', ')}, and scale.`);
  process.exit(1);
}

const desktopEnv = z
  .record(z.string(), z.string())
  .parse(JSON.parse(process.env.DECKHAND_BENCH_DESKTOP ?? 'null'));

// Hosts are detached and never see Ctrl-C, so let the running workload end and stop them.
const interrupt = new AbortController();
process.on('SIGINT', () => interrupt.abort()).on('SIGTERM', () => interrupt.abort());

await using scratch = await mkdtempDisposable(join(tmpdir(), 'deckhand-bench-'));
const rows: Row[] = [];
for (const [name, workload] of chosen) {
  if (interrupt.signal.aborted) break;
  console.error(`Measuring ${name}`);
  // What one workload left unwritten would slow the next one's syncs.
  await execa('sync');
  try {
    await using cleanUp = new AsyncDisposableStack();
    rows.push(...(await workload({ scratch: scratch.path, desktopEnv, cleanUp })));
  } catch (error) {
    // A missed target is a result. A wrong answer or a crash is a failure.
    console.error(`FAILED: ${name}`, error);
    process.exitCode = 1;
  }
}
if (isScale) {
  await using cleanUp = new AsyncDisposableStack();
  const table = await runScale({ scratch: scratch.path, desktopEnv, cleanUp }, filters.slice(1));
  console.log(`\n${table}\n\n${await hardware()}`);
} else {
  console.log(`\n${await formatReport(rows)}`);
}
