import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import { z } from 'zod';
import type { Control } from '../../main/contract/control/control.ts';
import { withControl } from '../../main/host/with-control.ts';
import { waitFor } from '../../scripts/desktop/wait-for.ts';
import { waitForTrayIcon } from '../../scripts/desktop/windows.ts';
import { builtCommand, packagedApp } from '../../scripts/locations.ts';
import { throwawayEnv } from '../data/folders.ts';
import { hasEnded } from '../processes.ts';
import { connect, type Launch, type Session } from '../session.ts';
import type { Bench, Host } from '../workload.ts';

export type Runtime = 'node' | 'bundled';

export interface Deckhand {
  env: Record<string, string> & { DECKHAND_HOME: string };
  /** Runs a `deckhand` command, and gives what it printed. */
  cli(args: string[]): Promise<string>;
  /** The bridge: unless told, on Node for the headless host and the bundled one for the desktop. */
  bridge(runtime?: Runtime): Launch;
  /** The control API, as the window calls it. */
  control: Control;
  /** Connects a client, whose bridge starts the host if need be, and waits for the first capture. */
  connect(): Promise<Session>;
  /** Fails unless the host is running, in the mode that is being measured. */
  hostPid(): Promise<number>;
  stop(): Promise<void>;
}

const statusAnswer = z.object({ pid: z.number().nullish(), mode: z.string().nullish() });

/** Sets up a Deckhand with its own state folder and `root` approved. No host runs yet. */
export async function prepareDeckhand(bench: Bench, host: Host, root: string): Promise<Deckhand> {
  const base = throwawayEnv(bench);
  const display = host === 'desktop' ? bench.desktopEnv : {};
  const env = { ...base, ...display, DECKHAND_HOME: join(base.HOME, 'state') };
  const cli = async (args: string[]): Promise<string> =>
    (await execa(process.execPath, [builtCommand, ...args], { env, extendEnv: false })).stdout;
  const status = async () => statusAnswer.parse(JSON.parse(await cli(['status', '--json'])));

  const deckhand: Deckhand = {
    env,
    cli,
    control: (name, input) => withControl(env.DECKHAND_HOME, (control) => control(name, input)),
    bridge: (runtime = host === 'desktop' ? 'bundled' : 'node') =>
      runtime === 'node'
        ? { command: process.execPath, args: [builtCommand, 'mcp'], cwd: root, env }
        : { command: packagedApp.command, args: ['mcp'], cwd: root, env },
    async connect() {
      const session = await connect(bench, deckhand.bridge());
      await deckhand.hostPid();
      if (host === 'desktop') await waitForTrayIcon(env);
      // Recording begins a moment after a client has come.
      await setTimeout(100);
      await waitFor(
        'the first capture',
        async () =>
          Object.values(await deckhand.control('listRecordings', {})).every(
            ({ state }) => state !== 'capturing',
          ),
        300_000,
      );
      return session;
    },
    async hostPid() {
      const { pid, mode } = await status();
      assert.equal(mode, host);
      assert.ok(pid);
      return pid;
    },
    async stop() {
      const { pid } = await status();
      if (!pid) return;
      await cli(['stop']);
      await waitFor(`the ${host} host (pid ${pid}) to end`, () => hasEnded(pid));
    },
  };
  await cli(['roots', 'add', root, '--access', 'full']);
  bench.cleanUp.defer(() => deckhand.stop());
  return deckhand;
}

/** Starts a host on `root`, and returns a client of it. */
export async function connectDeckhand(bench: Bench, host: Host, root: string): Promise<Session> {
  return (await prepareDeckhand(bench, host, root)).connect();
}

/** Sets up the same thing over each host, one after the other. */
export async function overHosts<Value>(
  make: (host: Host) => Promise<Value> | Value,
): Promise<Record<Host, Value>> {
  return { headless: await make('headless'), desktop: await make('desktop') };
}
