import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { sum } from 'simple-statistics';
import { prepareDeckhand } from '../contenders/deckhand.ts';
import { desktopCommander } from '../contenders/desktop-commander.ts';
import { filesystemServer } from '../contenders/filesystem-server.ts';
import { makeFolder } from '../data/folders.ts';
import { connect, type Session } from '../session.ts';
import { projectFiles } from '../tasks/project.ts';
import { shell, TASKS, type Script, type Task } from '../tasks/scripts.ts';
import type { Bench, ByContender, Row } from '../workload.ts';

const SERVERS = ['fs', 'dc', 'headless', 'desktop'] as const;
type Server = (typeof SERVERS)[number];

interface Cost {
  calls: number;
  tokens: number;
}

/** What five everyday tasks cost an agent: with each server's own tools, then with one-liners. */
export async function tasks(bench: Bench): Promise<Row[]> {
  const own = await runTasks(bench, (task, kind) => task.scripts[kind]);
  const shortest = await runTasks(bench, (task, kind) =>
    kind === 'fs' ? undefined : task.oneLiner ? shell[kind](task.oneLiner) : task.scripts[kind],
  );
  const totals = (way: string, costs: Array<ByContender<Cost>>): Row[] => [
    {
      title: `All five, ${way}`,
      unit: 'calls',
      values: total(costs, 'calls'),
      target: { limit: 0.5, of: 'dc' },
    },
    { title: 'Their replies', unit: 'tokens', values: total(costs, 'tokens') },
  ];
  return [
    ...TASKS.flatMap((task, index): Row[] => [
      { title: task.title, unit: 'calls', values: total(own.slice(index, index + 1), 'calls') },
      {
        title: 'Its replies',
        unit: 'tokens',
        values: total(own.slice(index, index + 1), 'tokens'),
        target: task.isPlainReading ? undefined : { limit: 1, of: 'dc' },
      },
    ]),
    ...totals('with the tools made for each', own),
    ...totals('with `grep` and `sed` in a shell where that is shorter', shortest),
  ];
}

async function runTasks(
  bench: Bench,
  choose: (task: Task, kind: keyof Task['scripts']) => Script | undefined,
): Promise<Array<ByContender<Cost>>> {
  const costs = TASKS.map((): ByContender<Cost> => ({}));
  for (const server of SERVERS) {
    const root = makeFolder(bench, projectFiles());
    const session = await start(bench, server, root);
    for (const [index, task] of TASKS.entries()) {
      const script = choose(task, server === 'fs' || server === 'dc' ? server : 'deckhand');
      if (!script) continue;
      const cost = { calls: 0, tokens: 0 };
      const answer = await script(async (tool, args) => {
        const reply = await session.call(tool, args);
        cost.calls += 1;
        cost.tokens += countTokens(reply);
        return reply;
      }, root);
      task.check(answer, root);
      costs[index] = { ...costs[index], [server]: cost };
    }
  }
  return costs;
}

async function start(bench: Bench, server: Server, root: string): Promise<Session> {
  if (server === 'fs') return connect(bench, filesystemServer(bench, root));
  if (server === 'dc') return connect(bench, desktopCommander(bench, root));
  return (await prepareDeckhand(bench, server, root)).connect();
}

/** Only for the servers that can do every one of the tasks. */
function total(costs: Array<ByContender<Cost>>, measure: keyof Cost): ByContender<number> {
  const able = SERVERS.filter((server) => costs.every((cost) => cost[server]));
  return Object.fromEntries(
    able.map((server) => [server, sum(costs.map((cost) => cost[server]?.[measure] ?? 0))]),
  );
}
