import { hash } from 'node:crypto';
import { appendFileSync } from 'node:fs';

const seed = Number(process.env.FAULTS_SEED ?? 1);

/** `npm run faults` names a file for the figures, and gets the long run. */
const figuresFile = process.env.FAULTS_FIGURES;

export const sized = (quick, long) => (figuresFile ? long : quick);

export function report(fault, figures) {
  if (figuresFile) appendFileSync(figuresFile, `${JSON.stringify({ fault, figures })}\n`);
}

export const inMebibytes = (bytes) => Math.round((bytes / 2 ** 20) * 10) / 10;

/** Choices that follow from the seed and the name alone. */
export function dice(name) {
  let throws = 0;
  const below = (limit) =>
    hash('sha1', `${seed} ${name} ${throws++}`, 'buffer').readUInt32LE() % limit;
  return { below, pick: (choices) => choices[below(choices.length)] };
}

export function tally() {
  const counts = {};
  return { counts, count: (name) => void (counts[name] = (counts[name] ?? 0) + 1) };
}

export const range = (length) => Array.from({ length }, (_, index) => index);
