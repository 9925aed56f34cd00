import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { builtCommand } from '../../../scripts/locations.ts';

const probe = path.join(import.meta.dirname, '../fixtures/probe.cjs');
const heapCapMebibytes = 256;

/** Root ignores file modes unless it gives up these two capabilities. */
const obeyingModes =
  process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] : [];

/** The built host as a child of the test, with a capped heap. Resolves when it serves, or is dead. */
export async function startHost(world, { env = {}, obeysModes = false } = {}) {
  const [program, ...args] = [
    ...(obeysModes ? obeyingModes : []),
    process.execPath,
    '--expose-gc',
    `--max-old-space-size=${heapCapMebibytes}`,
    `--require=${probe}`,
    builtCommand,
    'serve',
  ];
  const child = spawn(program, args, {
    env: { ...world.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  const ended = once(child, 'close');
  async function kill() {
    child.kill('SIGKILL');
    await ended;
  }
  // Through `stop`, so that the host ends what it started.
  onTestFinished(async () => {
    if (child.connected) await world.cli('stop');
    await kill();
  });
  const isServing = await Promise.race([
    once(child.stdout, 'data').then(() => true),
    ended.then(() => false),
  ]);

  async function tell(message) {
    child.send(message);
    const died = ended.then(() => Promise.reject(new Error(`The host died. ${log}`)));
    return (await Promise.race([once(child, 'message'), died]))[0];
  }
  const { pid } = child;
  return {
    child,
    isServing,
    ended,
    kill,
    log: () => log,
    /** Bytes that are `live` after a collection, and resident now (`rss`) and at the `peak`. */
    memory: () => tell({}),
    setClock: (offsetMs) => tell({ offsetMs }),
    runSql: (sql) => tell({ sql }),
    handles: () => readdirSync(`/proc/${pid}/fd`).length,
    processes: () =>
      readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g)?.length ?? 0,
  };
}
