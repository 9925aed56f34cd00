import { becomeHost } from '../host/host.ts';
import { findStateFolder } from '../ipc/state-folder.ts';
import { print } from './print.ts';

/** Runs the host without a desktop, until it is stopped. */
export async function serve(): Promise<void> {
  const elected = await becomeHost(findStateFolder());
  if ('remote' in elected) {
    elected.remote.close();
    return print(`Deckhand is running already (${elected.remote.host.mode}).`);
  }
  // As in the desktop app, a slip in one client's work must not end every client's.
  process.on('unhandledRejection', (error) => console.error('Unhandled rejection:', error));
  const { control, stateFolder, stopped } = elected.host;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.once(signal, () => void control('stop', { reason: 'stopped' }));
  }
  print(`Deckhand is running headless (pid ${process.pid}), with its state in ${stateFolder}.`);
  for (const problem of await control('listProblems', {})) print(`Warning: ${problem}`);
  print(
    (await stopped) === 'handover' ? 'Another Deckhand has taken over.' : 'Deckhand has stopped.',
  );
  // A client that has stopped reading must not keep a stopped host alive.
  setTimeout(() => process.exit(), 500).unref();
}
