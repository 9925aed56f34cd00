import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import type { ByContender } from './workload.ts';

/** The size of each server's reply. No model reads the floor's. */
export function tokensOf({ floor: _, ...replies }: ByContender<string>): ByContender<number> {
  return Object.fromEntries(
    Object.entries(replies).map(([name, reply]) => [name, countTokens(reply)]),
  );
}
