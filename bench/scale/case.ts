import assert from 'node:assert/strict';
import type { Deckhand } from '../contenders/deckhand.ts';
import type { Session } from '../session.ts';
import type { Bench, Host } from '../workload.ts';

export interface Stage {
  bench: Bench;
  host: Host;
  deckhand: Deckhand;
  session: Session;
  /** Approved at `full`, and shared by both hosts, so that large data is made once. */
  root: string;
  /** 1 for the usual size, 10 for ten times that. */
  times: 1 | 10;
  /** Runs `work` under the clock, while another client pings. A title's median is reported. */
  measure<Result>(title: string, work: () => Promise<Result>, pinger?: Session): Promise<Result>;
}

export type ScaleCase = (stage: Stage) => Promise<void>;

interface Receipt {
  status: string;
  details_ref: string;
  details_total: number;
  preview: Array<Record<string, unknown>>;
}

/** Measures one batch, which must complete with this many rows. */
export async function measureBatch(
  stage: Stage,
  title: string,
  steps: object[],
  rows: number,
  extra?: object,
): Promise<Receipt> {
  const batch = { steps, idempotency_key: crypto.randomUUID(), ...extra };
  const receipt = JSON.parse(
    await stage.measure(title, () => stage.session.call('ops_batch', batch)),
  ) as Receipt;
  assert.deepEqual([receipt.status, receipt.details_total], ['completed', rows], title);
  return receipt;
}

export async function measureCall(
  stage: Stage,
  title: string,
  tool: string,
  args: Record<string, unknown>,
  expected: RegExp,
): Promise<void> {
  assert.match(await stage.measure(title, () => stage.session.call(tool, args)), expected);
}

export async function thrice(work: () => Promise<unknown>): Promise<void> {
  for (let round = 0; round < 3; round += 1) await work();
}
