const newline = 0x0a;
const keptEdgeBytes = 512;

export interface LineHandlers<Line = string> {
  onLine(line: Line): void;
  /** Gets the two ends of a line that was over the limit; its middle was never kept. */
  onOversize(edges: string, bytes: number): void;
}

/** Returns a function that takes a stream's chunks and reports its lines, in linear time. */
export function splitLines(maxBytes: number, handlers: LineHandlers): (chunk: Buffer) => void {
  return splitRawLines(maxBytes, {
    onLine: (line) => handlers.onLine(line.toString('utf8', 0, line.length - 1)),
    onOversize: (edges, bytes) => handlers.onOversize(edges, bytes),
  });
}

/** The same for lines that are only passed on: each is its bytes, with its newline. */
export function splitRawLines(
  maxBytes: number,
  handlers: LineHandlers<Buffer>,
): (chunk: Buffer) => void {
  let deps: Buffer[] = [];
  let size = 0;

  function hold(part: Buffer): void {
    deps.push(part);
    size += part.length;
    if (size > maxBytes) deps = [edgesOf(Buffer.concat(deps))];
  }

  function finish(last: Buffer): void {
    const line = deps.length === 0 ? last : Buffer.concat([...deps, last]);
    const bytes = size + last.length - 1;
    deps = [];
    size = 0;
    if (bytes > maxBytes) handlers.onOversize(String(edgesOf(line)), bytes);
    else handlers.onLine(line);
  }

  return (chunk) => {
    let start = 0;
    for (let end; (end = chunk.indexOf(newline, start) + 1) > 0; start = end) {
      finish(chunk.subarray(start, end));
    }
    if (start < chunk.length) hold(chunk.subarray(start));
  };
}

function edgesOf(bytes: Buffer): Buffer {
  return Buffer.concat([bytes.subarray(0, keptEdgeBytes), bytes.subarray(-keptEdgeBytes)]);
}
