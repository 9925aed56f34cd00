import { readFileSync } from 'node:fs';

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Parsing takes any depth, but whatever walks or writes the value later would overflow the stack. */
export function isDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((each) => isDeeperThan(depth - 1, each));
}

/** For Deckhand's own small files. Undefined if one is not there yet, or a power cut has emptied it. */
export function tryReadJson(file: string): unknown {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    return undefined;
  }
}

const { rawJSON } = JSON as unknown as { rawJSON: (text: string) => unknown };
/** A double holds any number of up to 15 digits. */
const longNumber = /[:,[]\s*-?\d[\d.]{15}/;

/** Keeps numbers that a double would round, so that `JSON.stringify` writes them as they came. */
export function parseExactJson(text: string, keep: (source: string) => unknown = rawJSON): unknown {
  if (!mayHaveLongNumber(text)) return JSON.parse(text);
  return JSON.parse(text, (_key, value: unknown, { source = '' }: { source?: string } = {}) =>
    typeof value === 'number' && source.length > 15 && source !== String(value)
      ? keep(source)
      : value,
  );
}

export function mayHaveLongNumber(text: string): boolean {
  return longNumber.test(text);
}
