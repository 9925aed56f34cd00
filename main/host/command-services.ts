import { Launcher } from '../core/process/launch.ts';
import type { CoreServices } from './core-services.ts';

export interface CommandServices {
  launcher: Launcher;
  close(): Promise<void>;
}

export async function openCommandServices(core: CoreServices): Promise<CommandServices> {
  const launcher = new Launcher(core.stateFolder);
  return { launcher, close: () => launcher.close() };
}
