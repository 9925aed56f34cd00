import { hash } from 'node:crypto';
import { median } from 'simple-statistics';

/** One checked attempt at a workload, giving its time and the text that a model would read. */
export type Trial = () => Promise<{ ms: number; reply: string }>;

export interface Results<Name extends string> {
  /** Medians. */
  ms: Record<Name, number>;
  /** From the last round. */
  replies: Record<Name, string>;
}

/** Runs the contenders in turns, so that a machine's slow spells fall on all of them alike. */
export async function race<Name extends string>(
  trials: Record<Name, Trial>,
  { warmUp, rounds }: { warmUp: number; rounds: number },
): Promise<Results<Name>> {
  const entrants = Object.entries<Trial>(trials).map(([name, trial]) => ({
    name: name as Name,
    trial,
    times: [] as number[],
  }));
  const results = { ms: {}, replies: {} } as Results<Name>;
  for (let round = 0; round < warmUp + rounds; round += 1) {
    // A seeded shuffle, because following a heavy rival means colder caches.
    const draw = (name: string): string => hash('sha256', `${round} ${name}`);
    const order = entrants.toSorted((a, b) => draw(a.name).localeCompare(draw(b.name), 'en'));
    for (const { name, trial, times } of order) {
      const { ms, reply } = await trial().catch((cause: unknown) => {
        throw new Error(`${name} failed in round ${round + 1}.`, { cause });
      });
      if (round >= warmUp) times.push(ms);
      results.replies[name] = reply;
    }
  }
  for (const { name, times } of entrants) results.ms[name] = median(times);
  return results;
}

/** Times `run` alone. `check` comes after the clock has stopped, and throws on a wrong answer. */
export function timed(
  run: () => Promise<string> | string,
  check: (reply: string) => Promise<void> | void,
): Trial {
  return async () => {
    const start = performance.now();
    const reply = await run();
    const ms = performance.now() - start;
    await check(reply);
    return { ms, reply };
  };
}
