import type { Caller } from '../core/access/caller.ts';
import type { Reach } from '../core/access/reach.ts';
import { isFolder } from '../platform/paths.ts';

const levelSentences = {
  none: 'Your first call asks the user for access.',
  read: 'Your level is read; a change asks the user.',
  write: 'Your level is write; a command asks the user.',
  sandboxed:
    'Your level is sandboxed: commands see the project and your tools, with a private home and /tmp, and no secrets. New hosts, and changes to .vscode, .claude and the like, ask the user. For git push, git config or Docker, pass unsandboxed: true.',
  full: "Your level is full: commands have all the user's rights.",
};

/** Tells the model what its paths are relative to. `mayUseMcpRoot`: the client has yet to be asked. */
export function instructionsFor(caller: Caller, reach: Reach, mayUseMcpRoot: boolean): string {
  const { namedFolders, project, workingFolder } = caller;
  const reachable = reach.folders;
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
  return `Relative paths start at ${root}.${others} ${levelSentences[reach.levelAt(firstNamed ?? (known || workingFolder))]} Prefer these tools to your own: all that they change, commands included, can be undone, and they never overwrite another's edit. read_files reads many files, folders or globs at once; one ops_batch makes many edits, or renames across the project. On approval_required, pass the message on to them.`;
}
