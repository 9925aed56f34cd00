import { tryReadJson } from '../../../platform/json.ts';
import { fromWholeCharacter, toWholeCharacter } from '../../../platform/utf8.ts';
import { LogReader } from '../process/log-reader.ts';
import { cursorAt, positionOf, type CursorSegment } from './cursors.ts';

/** A terminal's text: the log's first `base` bytes, which are final, and then its screen. */
export interface Screen {
  base: number;
  text: string;
  stretches: CursorSegment[];
}

export interface Piece {
  text: string;
  /** The positions that `text` really covers, which are those of whole characters. */
  from: number;
  to: number;
}

/** A job's output at one moment. */
export class JobText {
  /** What lies before this was rotated out. */
  readonly start: number;
  readonly end: number;
  /** Up to here the text will not be redrawn. */
  readonly settled: number;
  readonly #log: LogReader;
  readonly #screen: Buffer;
  readonly #stretches: CursorSegment[];

  constructor(log: string, screenFile?: string) {
    const screen = screenFile ? (tryReadJson(screenFile) as Screen | undefined) : undefined;
    this.#log = new LogReader(log);
    this.#screen = Buffer.from(screen?.text ?? '');
    this.#stretches = screen?.stretches ?? [[0, 0]];
    this.start = this.#log.start;
    this.settled = screen?.base ?? this.#log.end;
    this.end = this.settled + this.#screen.length;
  }

  get cursor(): number {
    return cursorAt(this.#stretches, this.read(this.end - 4, this.end).to);
  }

  positionOf(cursor: number): number {
    return positionOf(this.#stretches, cursor);
  }

  read(wantedFrom: number, wantedTo: number): Piece {
    const from = Math.max(wantedFrom, this.start);
    const to = Math.max(from, Math.min(wantedTo, this.end));
    const onScreen = (position: number): number => Math.max(0, position - this.settled);
    const bytes = Buffer.concat([
      this.#log.read(from, Math.min(to, this.settled)),
      this.#screen.subarray(onScreen(from), onScreen(to)),
    ]);
    const begun = from === 0 ? bytes : fromWholeCharacter(bytes);
    const whole = toWholeCharacter(begun);
    const first = to - begun.length;
    return { text: whole.toString(), from: first, to: first + whole.length };
  }
}
