export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`;
}

/** Spells out control and direction characters, so that a name cannot pose as something else. */
export function visibleText(text: string): string {
  return text.replaceAll(
    /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}

export function describePause(runningJobs: number): string {
  return `All agents are paused.${describeRunningJobs(runningJobs)}`;
}

/** A sentence to append, since neither a pause nor Quit ends jobs. */
export function describeRunningJobs(count: number): string {
  return count === 0
    ? ''
    : ` ${counted(count, 'job')} ${count === 1 ? 'is' : 'are'} still running.`;
}

export function describeKill(jobs: number): string {
  return jobs === 1
    ? 'It ends at once, with all that it started. Its log is kept.'
    : 'They end at once, with all that they started. Their logs are kept.';
}
