import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { reachHost } from '../ipc/reach-host.ts';
import { findStateFolder } from '../ipc/state-folder.ts';
import type { Failure } from '../platform/errors.ts';
import { print } from './print.ts';
import { userInput } from './user-input.ts';

/** None of them is a shell, so the address stays one argument. */
const openers: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

/** Through a host, since without one the state folder would stay locked while the user signs in. */
export async function signIn(
  server: { project: string | null; name: string },
  opensBrowser: boolean,
): Promise<void> {
  const remote = await reachHost(findStateFolder());
  using cleanUp = new DisposableStack();
  cleanUp.defer(() => remote.close());
  const { control } = remote;
  const url = await control('beginSignIn', {
    ...server,
    opensBrowser: false,
    environment: process.env as Record<string, string>,
  });
  print(`Sign in to ${server.name} at:`);
  print(url);
  print('If the browser is on another computer, paste the address that it ends on.');
  if (opensBrowser) {
    const [program = 'xdg-open', ...args] = openers[process.platform] ?? [];
    spawn(program, [...args, url], { stdio: 'ignore', detached: true })
      .on('error', () => print('No browser could be opened.'))
      .unref();
  }

  cleanUp.defer(() => userInput().destroy());
  cleanUp.use(createInterface({ input: userInput() })).on('line', (address) => {
    if (address.trim() === '') return;
    // Any other failure ends the wait below.
    control('finishSignIn', { ...server, address }).catch(
      (error: Failure) => error.code === 'invalid_arguments' && print(error.message),
    );
  });
  await control('finishSignIn', server);
  print(`Signed in to ${server.name}.`);
}
