import type { Control } from '../contract/control/control.ts';
import { createControl } from '../ipc/server/dispatch.ts';
import { serviceHandlers } from './control/service-handlers.ts';
import { storeHandlers } from './control/store-handlers.ts';
import { openServices, openStore, type Services } from './wiring/services.ts';

/** Answers control calls with no host. The services are opened only if a call needs them. */
export async function withLocalControl<Result>(
  stateFolder: string,
  work: (control: Control) => Promise<Result>,
): Promise<Result> {
  const store = openStore(stateFolder);
  const quick = storeHandlers(store);
  let services: Services | undefined;
  let full: Promise<Control> | undefined;

  async function openFull(): Promise<Control> {
    services = await openServices(store);
    return createControl(serviceHandlers(services));
  }
  const control: Control = async (name, input) =>
    (name in quick ? createControl(quick) : await (full ??= openFull()))(name, input);

  try {
    return await work(control);
  } finally {
    await services?.close();
    store.database.close();
  }
}
