import { clipboard, shell, type BrowserWindow } from 'electron';
import { channels } from '../contract/channels.ts';
import { topics, type Topic } from '../contract/control/control.ts';
import type { Handlers } from '../contract/control/method.ts';
import { desktopMethods, type ControlResult } from '../contract/control/window.ts';
import type { Host } from '../host/host.ts';
import { dispatchTo, toControlResult, type Dispatch } from '../ipc/server/dispatch.ts';
import { Failure } from '../platform/errors.ts';
import { pickFolder } from './dialogs.ts';

const gatherMs = 100;

const desktopHandlers: Handlers<typeof desktopMethods> = {
  pickFolder: ({ title }) => pickFolder(title),
  openPort: ({ port }) => shell.openExternal(`http://localhost:${port}`),
  copyText: ({ text }) => clipboard.writeText(text),
};

/** Gives one window the control API. No other page has a handler to call. */
export function connectWindow(window: BrowserWindow, { control, events }: Host): void {
  const { webContents } = window;
  const callDesktop = dispatchTo(desktopMethods, desktopHandlers);

  webContents.ipc.handle(
    channels.call,
    ({ senderFrame }, name: unknown, input: unknown): Promise<ControlResult> =>
      toControlResult(() => {
        if (senderFrame !== webContents.mainFrame || typeof name !== 'string') {
          throw new Failure('invalid_arguments', "Only Deckhand's own page may call, and by name.");
        }
        return (Object.hasOwn(desktopMethods, name) ? callDesktop : (control as Dispatch))(
          name,
          input,
        );
      }),
  );

  // Busy agents change things thousands of times a second; the page hears of it ten times.
  const changed = new Set<Topic>();
  const tell = (): void => {
    if (!webContents.isDestroyed()) webContents.send(channels.changed, [...changed]);
    changed.clear();
  };
  const listeners = new DisposableStack();
  window.once('closed', () => listeners.dispose());
  for (const topic of topics) {
    const note = (): void => {
      if (changed.size === 0) setTimeout(tell, gatherMs);
      changed.add(topic);
    };
    events.on(topic, note);
    listeners.defer(() => events.off(topic, note));
  }
}
