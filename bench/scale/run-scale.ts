import { markdownTable } from 'markdown-table';
import { max, median } from 'simple-statistics';
import { prepareDeckhand } from '../contenders/deckhand.ts';
import { makeFolder } from '../data/folders.ts';
import { fillHistory } from '../data/history.ts';
import { pingDuring } from '../ping-during.ts';
import { figure } from '../report.ts';
import { HOSTS, type Bench, type Host } from '../workload.ts';
import type { ScaleCase } from './case.ts';
import { everyStep, hugeLog, largeEdits, largeSearches, manyRows } from './file-cases.ts';
import { commandLine, manyChanges, manyClients, manyJobs, shellTools } from './host-cases.ts';
import { screenshots } from './screenshot-case.ts';
import { views } from './view-case.ts';

const CASES: Record<string, ScaleCase> = {
  commandLine,
  everyStep,
  largeEdits,
  hugeLog,
  largeSearches,
  manyRows,
  shellTools,
  manyChanges,
  manyJobs,
  manyClients,
  screenshots,
  views,
};
const PING_LIMIT_MS = 50;

interface Sample {
  title: string;
  host: Host;
  times: number;
  ms: number;
  worstPing: number;
}

/** Times every tool, step and command at a tenth of the size in its title, and then at that size. */
export async function runScale(bench: Bench, filters: string[]): Promise<string> {
  const root = makeFolder(bench);
  const samples: Sample[] = [];
  const chosen = Object.entries(CASES).filter(
    ([name]) => filters.length === 0 || filters.includes(name),
  );
  for (const host of HOSTS) {
    const deckhand = await prepareDeckhand(bench, host, root);
    const first = await deckhand.connect();
    await first.call('ops_batch', {
      idempotency_key: 'oldest',
      steps: [{ op: 'write_text', path: host, content: '' }],
    });
    await first.close();

    for (const times of [1, 10] as const) {
      await deckhand.stop();
      fillHistory(deckhand.env.DECKHAND_HOME, 10_000 * times);
      const [session, pinger] = [await deckhand.connect(), await deckhand.connect()];
      async function measure<Result>(
        title: string,
        work: () => Promise<Result>,
        by = pinger,
      ): Promise<Result> {
        const { result, ms, delays } = await pingDuring(by, work);
        samples.push({ title, host, times, ms, worstPing: max(delays) });
        return result;
      }
      for (const [name, run] of chosen) {
        console.error(`Measuring ${name}, ${host}, at ${times}×`);
        await run({ bench, host, deckhand, session, root, times, measure });
      }
      await Promise.all([session.close(), pinger.close()]);
    }
    await deckhand.stop();
  }
  return formatSamples(samples);
}

function formatSamples(samples: Sample[]): string {
  const rows = Array.from(
    Map.groupBy(samples, ({ title }) => title),
    ([title, ofTitle]) => [
      title,
      ...HOSTS.flatMap((host) => {
        if (!ofTitle.some((each) => each.host === host)) return ['', '', ''];
        const at = (times: number, field: 'ms' | 'worstPing'): number =>
          median(
            ofTitle
              .filter((each) => each.host === host && each.times === times)
              .map((each) => each[field]),
          );
        const ping = `${figure.format(at(10, 'worstPing'))} ms`;
        return [
          `${figure.format(at(10, 'ms'))} ms`,
          `${(at(10, 'ms') / at(1, 'ms')).toFixed(1)}×`,
          at(10, 'worstPing') > PING_LIMIT_MS ? `**${ping}**` : ping,
        ];
      }),
    ],
  );
  const header = ['Headless', 'Desktop'].flatMap((host) => [host, 'Over a tenth', 'Worst `ping`']);
  return markdownTable([['Job', ...header], ...rows]);
}
