import { fromWholeCharacter, toWholeCharacter } from '../../../platform/utf8.ts';
import { plainOutput } from '../../text/plain-output.ts';
import { RotatingLog, segmentBytes } from '../process/rotating-log.ts';

/** Larger than any result can be, so past this the output is always cut. */
const maxHeldBytes = 108 * 1024;
const headBytes = 4 * 1024;
const tailBytes = 12 * 1024;

export interface CutStream {
  text: string;
  size: number;
  file: string;
  /** The file has only the newest part. */
  isRotated: boolean;
  problem: string | undefined;
}

/** One output stream of a command. It stays in memory while it is small, then goes to a file. */
export class CapturedStream {
  size = 0;
  readonly #nameFile: () => string;
  #held: Buffer[] = [];
  #spilled: { log: RotatingLog; head: Buffer; tail: Buffer } | undefined;
  #isClosed = false;

  constructor(nameFile: () => string) {
    this.#nameFile = nameFile;
  }

  add(bytes: Buffer): void {
    if (this.#isClosed) return;
    this.size += bytes.length;
    if (this.#spilled) {
      this.#spilled.log.append(bytes);
      return pushInto(this.#spilled.tail, bytes);
    }
    this.#held.push(Buffer.from(bytes));
    if (this.size > maxHeldBytes) this.#spill();
  }

  /** What background processes print from now on is dropped. */
  close(): void {
    this.#isClosed = true;
    this.#spilled?.log.close();
  }

  tail(maxBytes: number): string {
    const bytes = this.#spilled?.tail ?? Buffer.concat(this.#held);
    return fromWholeCharacter(bytes.subarray(-maxBytes)).toString();
  }

  /** As plain text. Undefined if it is longer than `maxBytes`. `file` has it raw, if that differs. */
  whole(maxBytes: number): { text: string; file?: string } | undefined {
    if (this.size > maxHeldBytes) return undefined;
    const raw = Buffer.concat(this.#held).toString();
    const text = plainOutput(raw);
    if (Buffer.byteLength(text) > maxBytes) return undefined;
    if (text === raw) return { text };
    const { log } = this.#spilled ?? this.#spill();
    log.close();
    return { text, file: log.file };
  }

  /** The head and the tail, each scaled by `share`. */
  cut(share: number): CutStream {
    const { log, head, tail } = this.#spilled ?? this.#spill();
    log.close();
    const { size } = this;
    const first = toWholeCharacter(head.subarray(0, Math.floor(headBytes * share)));
    const lastLength = Math.min(Math.floor(tailBytes * share), size - first.length);
    const last = fromWholeCharacter(tail.subarray(tailBytes - lastLength));
    const gap = `\n[… ${size - first.length - last.length} bytes left out …]\n`;
    const text = plainOutput(first.toString()) + gap + plainOutput(last.toString());
    return {
      text,
      size,
      file: log.file,
      isRotated: log.size >= segmentBytes,
      problem: log.problem,
    };
  }

  #spill(): { log: RotatingLog; head: Buffer; tail: Buffer } {
    const bytes = Buffer.concat(this.size > maxHeldBytes ? this.#held.splice(0) : this.#held);
    const log = new RotatingLog(this.#nameFile());
    const tail = Buffer.alloc(tailBytes);
    log.append(bytes);
    pushInto(tail, bytes);
    return (this.#spilled = { log, head: bytes.subarray(0, headBytes), tail });
  }
}

function pushInto(window: Buffer, bytes: Buffer): void {
  const newest = bytes.subarray(-window.length);
  window.copyWithin(0, newest.length).set(newest, window.length - newest.length);
}
