import { Terminal, type IBuffer, type IMarker } from '@xterm/headless';
import { afterChange, type CursorSegment } from '../jobs/cursors.ts';
import type { Screen } from '../jobs/job-text.ts';
import type { RotatingLog } from '../process/rotating-log.ts';

/** A slice has fewer line breaks than the scrollback has rows, so no row passes unseen. */
const sliceBytes = 1024;
const scrollback = 1200;

/** Turns terminal output into text. Rows are final once they scroll off, and go to the log then. */
export class TerminalRenderer {
  readonly #terminal: Terminal;
  readonly #log: RotatingLog;
  #lastLogged: IMarker | undefined;
  #stretches: CursorSegment[] = [[0, 0]];
  /** The screen that readers last saw, and what has been logged in its place since. */
  #shown = { base: 0, bytes: Buffer.alloc(0), logged: [] as Buffer[] };

  /** `reply` gets the terminal's answers to a program's queries. */
  constructor(
    size: { cols: number; rows: number },
    log: RotatingLog,
    reply: (text: string) => void,
  ) {
    this.#log = log;
    this.#terminal = new Terminal({ ...size, scrollback, allowProposedApi: true, logLevel: 'off' });
    this.#terminal.onData(reply);
    // A full reset makes new buffers, and leaves the marker behind in the old one.
    this.#terminal.parser.registerEscHandler({ final: 'c' }, () => {
      this.#logScrolled();
      this.#lastLogged = undefined;
      return false;
    });
    // Rows that scrolled off are logged before a program can erase them.
    this.#terminal.parser.registerCsiHandler({ final: 'J' }, () => {
      this.#logScrolled();
      return false;
    });
  }

  write(bytes: Buffer): Promise<void> {
    return new Promise((resolve) => {
      for (let start = 0; start < bytes.length; start += sliceBytes) {
        this.#terminal.write(bytes.subarray(start, start + sliceBytes), () => this.#logScrolled());
      }
      this.#terminal.write('', resolve);
    });
  }

  resize(columns: number, rows: number): void {
    this.#terminal.resize(columns, rows);
    this.#logScrolled();
  }

  snapshot(): Screen {
    const { normal, active } = this.#terminal.buffer;
    const overlay = active.type === 'alternate' ? screenText(active, 0) : '';
    const text = screenText(normal, this.#firstUnlogged) + overlay;
    const bytes = Buffer.from(text);
    const { base, bytes: before, logged } = this.#shown;
    this.#stretches = afterChange(this.#stretches, base, before, Buffer.concat([...logged, bytes]));
    this.#shown = { base: this.#log.size, bytes, logged: [] };
    this.#log.setDraft(bytes);
    return { base: this.#log.size, text, stretches: this.#stretches };
  }

  /** A marker moves with its row, and reads -1 once the scrollback has been cleared. */
  get #firstUnlogged(): number {
    return (this.#lastLogged?.line ?? -1) + 1;
  }

  #logScrolled(): void {
    const { active } = this.#terminal.buffer;
    if (active.type === 'alternate' || this.#firstUnlogged >= active.baseY) return;
    const bytes = Buffer.from(rowsText(active, this.#firstUnlogged, active.baseY));
    const shown = this.#shown;
    if (this.#log.size - shown.base < shown.bytes.length) shown.logged.push(bytes);
    this.#log.append(bytes);
    this.#lastLogged?.dispose();
    this.#lastLogged = this.#terminal.registerMarker(-active.cursorY - 1);
  }
}

/** Down to the cursor or the last row with text, whichever is lower. */
function screenText(buffer: IBuffer, first: number): string {
  let last = buffer.length - 1;
  while (last > buffer.baseY + buffer.cursorY && !buffer.getLine(last)?.translateToString(true))
    last -= 1;
  return rowsText(buffer, first, last + 1).replace(/\n$/, '');
}

function rowsText(buffer: IBuffer, first: number, end: number): string {
  let text = '';
  for (let row = first; row < end; row += 1) {
    text += buffer.getLine(row)?.translateToString(true) ?? '';
    if (row + 1 >= buffer.length || !buffer.getLine(row + 1)?.isWrapped) text += '\n';
  }
  return text;
}
