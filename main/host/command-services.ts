import type { CoreServices } from './core-services.ts';

export interface CommandServices {
  close(): Promise<void>;
}

export async function openCommandServices(_core: CoreServices): Promise<CommandServices> {
  return { close: async () => undefined };
}
