import type { CommandServices } from './command-services.ts';
import type { CoreServices } from './core-services.ts';

export interface ProjectServices {
  close(): Promise<void>;
}

export async function openProjectServices(
  _core: CoreServices,
  _commands: CommandServices,
): Promise<ProjectServices> {
  return { close: async () => undefined };
}
