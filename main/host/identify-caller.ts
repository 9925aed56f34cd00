import path from 'node:path';
import type { Caller } from '../core/access/caller.ts';
import { findProject } from '../core/access/project.ts';
import type { BridgePreamble } from '../ipc/preamble.ts';
import { realPathOf } from '../platform/paths.ts';

const maxClientNameLength = 80;

/** The folder that the launch itself names, which comes before the client's MCP roots. */
export function launchFolder({ project, environment }: BridgePreamble): string | undefined {
  return project || environment['CLAUDE_PROJECT_DIR'] || undefined;
}

export function identifyCaller(
  preamble: BridgePreamble,
  client: { name: string; mcpRoot?: string | undefined },
  markers: string[],
): Caller {
  const { id, pid, cwd, environment, roots } = preamble;
  const named =
    launchFolder(preamble) ??
    client.mcpRoot ??
    firstWorkspace(environment['WORKSPACE_FOLDER_PATHS']);
  const workingFolder = resolveFolder(path.resolve(cwd, named ?? '.'));
  return {
    id,
    pid,
    environment,
    workingFolder,
    // A name is a scope too, so it must never be able to pass for a project's path.
    client:
      client.name.replaceAll(/[\\/]/g, ' ').trim().slice(0, maxClientNameLength) ||
      'unnamed client',
    project: findProject(workingFolder, markers),
    namedFolders: [...new Set(roots.map(resolveFolder))],
  };
}

/** Cursor joins its folders with commas, which a folder's own name may hold too. */
function firstWorkspace(list: string | undefined): string | undefined {
  return list?.split(/,(?=\/|\\\\|[a-z]:[\\/])/i)[0] || undefined;
}

/** A folder that cannot be resolved must not end the connection: calls that use it say why. */
function resolveFolder(folder: string): string {
  try {
    return realPathOf(folder);
  } catch {
    return folder;
  }
}
