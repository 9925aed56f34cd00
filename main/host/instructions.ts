import type { Caller } from '../core/access/caller.ts';
import { isFolder } from '../platform/paths.ts';

/** Tells the model what its paths are relative to. `mayUseMcpRoot`: the client has yet to be asked. */
export function instructionsFor(
  caller: Caller,
  reachable: string[],
  mayUseMcpRoot: boolean,
): string {
  const { namedFolders, project, workingFolder } = caller;
  const [firstNamed, ...otherNamed] = namedFolders.map((folder) =>
    isFolder(folder) ? folder : `${folder} (missing)`,
  );
  const known = project ? workingFolder : reachable.length === 1 && reachable[0];
  const fallback =
    known ||
    `the \`root\` that you pass${reachable.length > 0 ? ` (${reachable.join(', ')})` : ''}`;
  const root =
    firstNamed ?? (mayUseMcpRoot ? `your first MCP root, or else ${fallback}` : fallback);
  const others = otherNamed.length > 0 ? ` Other roots: ${otherNamed.join(', ')}.` : '';
  return `Relative paths start at ${root}.${others} Put many reads, searches and edits in one call. The user approves folders: on approval_required, pass the message on to them.`;
}
