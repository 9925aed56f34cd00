export interface RawMatch {
  line: number;
  /** In bytes, from 1. */
  column: number;
  /** Undefined when ripgrep left the line out for its length. */
  text: string | undefined;
}

export interface MatchSink {
  /** Asked once for each file; the lines of one that is not wanted are passed over unparsed. */
  wants(file: string): boolean;
  /** False when no later line of this file can matter. */
  add(file: string, match: RawMatch): boolean;
  /** The file proved to be binary after some of its lines had matched. */
  retract(file: string): void;
}

const omitted = /^\[Omitted long (?:matching line|line with \d+ matches)\]$/;
const binaryNotice =
  /^\.\/(.*): (?:WARNING: stopped searching binary file after match|binary file matches) \(.*\)$/;

/** Returns a function that takes the output of `rg --null --line-number --column` in any pieces. */
export function parseMatches(sink: MatchSink): (output: string) => void {
  let rest = '';
  let prefix = '\0';
  let file = '';
  let isWanted = false;

  return (output) => {
    const text = rest + output;
    let start = 0;
    // A file's name may hold a newline, so a record ends at the first newline after its NUL.
    for (let end = text.indexOf('\n'); end !== -1; end = text.indexOf('\n', end + 1)) {
      if (!text.startsWith(prefix, start)) {
        const record = text.slice(start, end);
        const separator = record.indexOf('\0');
        if (separator === -1) {
          const binaryFile = binaryNotice.exec(record)?.[1];
          if (binaryFile === undefined) continue;
          sink.retract(binaryFile);
          start = end + 1;
          continue;
        }
        prefix = record.slice(0, separator + 1);
        file = record.slice('./'.length, separator);
        isWanted = sink.wants(file);
      }
      if (isWanted) isWanted = sink.add(file, parseMatch(text.slice(start + prefix.length, end)));
      start = end + 1;
    }
    rest = text.slice(start);
  };
}

function parseMatch(record: string): RawMatch {
  const afterLine = record.indexOf(':');
  const afterColumn = record.indexOf(':', afterLine + 1);
  const text = record.slice(afterColumn + 1, record.endsWith('\r') ? -1 : undefined);
  return {
    line: Number(record.slice(0, afterLine)),
    column: Number(record.slice(afterLine + 1, afterColumn)),
    text: omitted.test(text) ? undefined : text,
  };
}
