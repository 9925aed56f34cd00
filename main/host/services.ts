import { type CommandServices, openCommandServices } from './command-services.ts';
import { type CoreServices, openCoreServices } from './core-services.ts';
import type { Desktop } from './desktop.ts';
import { openProjectServices, type ProjectServices } from './project-services.ts';

export interface Services extends CoreServices {
  commands: CommandServices;
  projects: ProjectServices;
}

/** Everything that stands behind the tools and the control API. Needs the state folder's lock. */
export async function openServices(stateFolder: string, desktop?: Desktop): Promise<Services> {
  const core = await openCoreServices(stateFolder, desktop);
  const commands = await openCommandServices(core);
  const projects = await openProjectServices(core, commands);

  async function close(): Promise<void> {
    await projects.close();
    await commands.close();
    await core.close();
  }
  return { ...core, commands, projects, close };
}
