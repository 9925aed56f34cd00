import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import type { ByContender } from './workload.ts';

/** The size of each server's reply. */
export function tokensOf(replies: ByContender<string>): ByContender<number> {
  return Object.fromEntries(
    Object.entries(replies).flatMap(([name, reply]) => (reply ? [[name, countTokens(reply)]] : [])),
  );
}
