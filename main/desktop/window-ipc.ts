import { type BrowserWindow, clipboard } from 'electron';
import { channels } from '../contract/channels.ts';
import { type Topic, topics } from '../contract/control.ts';
import type { Handlers } from '../contract/control/method.ts';
import { type Answer, desktopMethods } from '../contract/window.ts';
import { Failure } from '../core/failure.ts';
import { answerOf } from '../host/control/answer.ts';
import { type Dispatch, dispatchTo } from '../host/control/control.ts';
import type { Host } from '../host/host.ts';
import { pickFolder } from './dialogs.ts';

const gatherMs = 100;

const desktopHandlers: Handlers<typeof desktopMethods> = {
  pickFolder: ({ title }) => pickFolder(title),
  copyText: ({ text }) => clipboard.writeText(text),
};

/** Gives one window the control API. No other page has a handler to call. */
export function connectWindow(window: BrowserWindow, { control, changes }: Host): void {
  const { webContents } = window;
  const callDesktop = dispatchTo(desktopMethods, desktopHandlers);

  webContents.ipc.handle(
    channels.call,
    ({ senderFrame }, name: unknown, input: unknown): Promise<Answer> =>
      answerOf(() => {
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
    changes.on(topic, note);
    listeners.defer(() => changes.off(topic, note));
  }
}
