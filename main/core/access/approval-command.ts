import type { AccessRequest } from '../../contract/access.ts';

/** The command by which a person grants a request, safe to paste into a shell. */
export function approvalCommand({ folder, level, scope }: Omit<AccessRequest, 'id'>): string {
  const command = `deckhand roots add ${folder ? quote(folder) : 'FOLDER'} --access ${level}`;
  return folder === scope ? command : `${command} --for ${quote(scope)}`;
}

export function quote(word: string): string {
  if (process.platform === 'win32') {
    // PowerShell takes typographic quotes for quotes too.
    return /^\w[\w.:\\-]*$/.test(word) ? word : `'${word.replaceAll(/['\u2018-\u201B]/g, '$&$&')}'`;
  }
  return /^[\w/][\w./-]*$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}
