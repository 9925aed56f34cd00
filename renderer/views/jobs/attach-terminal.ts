import { FitAddon } from '@xterm/addon-fit';
import { Terminal } from '@xterm/xterm';
import type { JobSummary } from '../../../main/contract/control/jobs.ts';
import { call } from '../../api/call.ts';

const skippedNotice = '\r\n\u001B[0;2m[some output is left out here; the log has it]\u001B[0m\r\n';
/** A flood is sampled, at a pace that leaves the processor to the agents. */
const restMsPerKibibyte = 1;
const minRestMs = 15;

type Job = Pick<JobSummary, 'id' | 'pty'>;

/** Shows a job's output in `element` and sends it what is typed, until `signal` aborts. */
export function attachTerminal(
  element: HTMLElement,
  job: Job,
  signal: AbortSignal,
  onError: (error: Error) => void,
): void {
  const style = getComputedStyle(element);
  const terminal = new Terminal({
    fontFamily: style.fontFamily,
    fontSize: 12,
    lineHeight: 1.2,
    scrollback: 10_000,
    convertEol: !job.pty,
    minimumContrastRatio: 4.5,
    disableStdin: true,
    theme: { background: style.backgroundColor, foreground: style.color },
  });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  terminal.open(element);
  silenceReports(terminal);
  terminal.attachCustomKeyEventHandler((event) => {
    // With text selected, Ctrl+C copies it instead of interrupting the job.
    const isCopy = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === 'c';
    if (!isCopy || !terminal.hasSelection())
      return event.key !== 'Tab' || !(event.shiftKey || terminal.options.disableStdin);
    if (event.type === 'keydown')
      call('copyText', { text: terminal.getSelection() }).catch(onError);
    return false;
  });
  terminal.onData((text) => void call('sendJobInput', { id: job.id, text }).catch(onError));

  const tellSize = (): void => {
    // The agent reads this terminal too, so its size is the user's only while they type in it.
    if (terminal.options.disableStdin || document.activeElement !== terminal.textarea) return;
    call('resizeJob', {
      id: job.id,
      columns: terminal.cols,
      rows: Math.max(2, terminal.rows),
    }).catch(onError);
  };
  terminal.onResize(tellSize);
  terminal.textarea?.addEventListener('focus', tellSize);
  const resizing = new ResizeObserver(() => fit.fit());
  resizing.observe(element);
  fit.fit();
  signal.addEventListener('abort', () => {
    resizing.disconnect();
    terminal.dispose();
  });
  follow(terminal, job, signal).catch(onError);
}

async function follow(terminal: Terminal, { id, pty }: Job, signal: AbortSignal): Promise<void> {
  for (let cursor: number | undefined, isRunning = true; isRunning;) {
    const output = await call('readJobOutput', {
      id,
      cursor,
      waitMs: cursor === undefined ? 0 : 5000,
    });
    if (signal.aborted) return;
    ({ cursor, running: isRunning } = output);
    terminal.options.disableStdin = !isRunning || !pty;
    await new Promise<void>((resolve) =>
      terminal.write((output.skipped ? skippedNotice : '') + output.text, resolve),
    );
    await new Promise((resolve) =>
      setTimeout(resolve, minRestMs + (output.text.length / 1024) * restMsPerKibibyte),
    );
  }
}

/** A terminal answers some escape codes by typing. Replayed output must type nothing into the job. */
function silenceReports({ parser }: Terminal): void {
  const swallow = (): boolean => true;
  for (const prefix of [undefined, '?', '>', '=']) {
    for (const final of ['c', 'n']) parser.registerCsiHandler({ prefix, final }, swallow);
    parser.registerCsiHandler({ prefix, intermediates: '$', final: 'p' }, swallow);
  }
  parser.registerCsiHandler({ prefix: '>', final: 'q' }, swallow);
  parser.registerDcsHandler({ intermediates: '$', final: 'q' }, swallow);
  // Colours and their queries, and links, which the window could not open anyway.
  for (const code of [4, 8, 10, 11, 12]) parser.registerOscHandler(code, swallow);
}
