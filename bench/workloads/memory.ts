import { setTimeout } from 'node:timers/promises';
import { prepareDeckhand } from '../contenders/deckhand.ts';
import { desktopCommander } from '../contenders/desktop-commander.ts';
import { filesystemServer } from '../contenders/filesystem-server.ts';
import { makeFolder } from '../data/folders.ts';
import { smallFiles } from '../data/source-text.ts';
import { memoryOf } from '../processes.ts';
import { connect, type Session } from '../session.ts';
import { HOSTS, type Bench, type ByContender, type Contender, type Row } from '../workload.ts';

const CLIENTS = 4;
const SETTLE_MS = 1000;

export async function memory(bench: Bench): Promise<Row[]> {
  const root = makeFolder(bench, smallFiles(1));
  const path = 'file-0.ts';
  const total: ByContender<number> = {};
  const further: ByContender<number> = {};

  /** Each contender runs alone, because PSS divides shared pages among all who map them. */
  async function measure(
    name: Contender,
    addClient: () => Promise<Session>,
    use: (session: Session) => Promise<string>,
    sharedPids: () => Promise<number[]> = async () => [],
  ): Promise<void> {
    const sessions: Session[] = [];
    const memoryWith = async (clients: number): Promise<number> => {
      while (sessions.length < clients) {
        const session = await addClient();
        sessions.push(session);
        await use(session);
      }
      const pids = [...sessions.map(({ pid }) => pid), ...(await sharedPids())];
      await setTimeout(SETTLE_MS);
      return memoryOf(pids);
    };
    const one = await memoryWith(1);
    total[name] = await memoryWith(CLIENTS);
    further[name] = (total[name] - one) / (CLIENTS - 1);
    await Promise.all(sessions.map((session) => session.close()));
  }

  await measure(
    'fs',
    () => connect(bench, filesystemServer(bench, root)),
    (session) => session.call('read_text_file', { path: `${root}/${path}` }),
  );
  await measure(
    'dc',
    () => connect(bench, desktopCommander(bench, root)),
    (session) => session.call('read_file', { path: `${root}/${path}` }),
  );
  for (const host of HOSTS) {
    const deckhand = await prepareDeckhand(bench, host, root);
    await measure(
      host,
      () => deckhand.connect(),
      (session) => session.call('ops_batch', { steps: [{ op: 'read_text', path }] }),
      async () => [await deckhand.hostPid()],
    );
    await deckhand.stop();
  }
  return [
    {
      title: `Memory (PSS), ${CLIENTS} clients that have each read a file`,
      unit: 'MiB',
      values: total,
      target: { limit: 0.5, of: 'dc', only: 'headless' },
    },
    { title: 'Each client after the first', unit: 'MiB', values: further, target: { limit: 20 } },
  ];
}
