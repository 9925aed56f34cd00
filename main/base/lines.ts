const newline = 0x0a;
const keptEdgeBytes = 512;

export interface LineHandlers {
  onLine(line: string): void;
  /** Gets the two ends of a line that was over the limit; its middle was never kept. */
  onOversize(edges: string, bytes: number): void;
}

/** Returns a function that takes a stream's chunks and reports its lines, in linear time. */
export function splitLines(maxBytes: number, handlers: LineHandlers): (chunk: Buffer) => void {
  let parts: Buffer[] = [];
  let size = 0;

  function add(part: Buffer): void {
    parts.push(part);
    size += part.length;
    if (size <= maxBytes) return;
    const whole = Buffer.concat(parts);
    parts = [Buffer.concat([whole.subarray(0, keptEdgeBytes), whole.subarray(-keptEdgeBytes)])];
  }

  function finish(): void {
    const text = String(parts.length === 1 ? parts[0] : Buffer.concat(parts));
    const bytes = size;
    parts = [];
    size = 0;
    if (bytes > maxBytes) handlers.onOversize(text, bytes);
    else handlers.onLine(text);
  }

  return (chunk) => {
    let start = 0;
    for (let end = chunk.indexOf(newline); end !== -1; end = chunk.indexOf(newline, start)) {
      add(chunk.subarray(start, end));
      start = end + 1;
      finish();
    }
    if (start < chunk.length) add(chunk.subarray(start));
  };
}
