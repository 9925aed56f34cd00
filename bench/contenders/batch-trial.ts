import { z } from 'zod';
import { timed, type Trial } from '../race.ts';
import type { Session } from '../session.ts';

const receiptShape = z.object({
  status: z.literal('completed'),
  deduplicated: z.literal(false).optional(),
  details_total: z.number(),
  preview: z.unknown(),
});

export type Receipt = z.infer<typeof receiptShape>;

/** Enough for every row of any batch here to come back in its one call. */
export const ALL_ROWS = { max_bytes: 262_144 };

/** Times one `ops_batch` call, which must complete and be no replay. */
export function batchTrial(
  session: Session,
  batch: Record<string, unknown>,
  check: (receipt: Receipt) => void,
): Trial {
  return timed(
    () => session.call('ops_batch', batch),
    async (reply) => {
      check(receiptShape.parse(JSON.parse(reply)));
      // Let the host finish what it put off until after replying, outside a rival's turn.
      await session.ping();
    },
  );
}

/** One field of each previewed row. */
export function previewed({ preview }: Pick<Receipt, 'preview'>, field: string): unknown[] {
  const rows = z.array(z.record(z.string(), z.unknown())).parse(preview);
  return rows.map((row) => row[field]);
}
