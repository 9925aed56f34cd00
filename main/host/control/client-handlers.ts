import type { Handlers } from '../../contract/control/method.ts';
import type { clientMethods } from '../../contract/control/setup.ts';
import type { Clients } from '../../core/setup/clients/clients.ts';
import type { Computer } from '../../core/setup/computer.ts';
import { thisInstallation } from '../../core/setup/own-command.ts';

export function clientHandlers(
  stateFolder: string,
  findComputer: () => Computer | Promise<Computer>,
  onChanged?: () => void,
): Handlers<typeof clientMethods> {
  async function open(): Promise<Clients> {
    const loaded = await import('../../core/setup/clients/clients.ts');
    return new loaded.Clients(await findComputer(), thisInstallation(stateFolder));
  }
  return {
    listClients: async () => (await open()).list(),
    previewClient: async ({ client, action }) => (await open()).preview(client, action),
    connectClient: async ({ client, token }) =>
      (await open()).apply(client, 'connect', token).finally(onChanged),
    disconnectClient: async ({ client, token }) =>
      (await open()).apply(client, 'disconnect', token).finally(onChanged),
    getClientSnippet: async () => (await open()).snippet(),
  };
}
