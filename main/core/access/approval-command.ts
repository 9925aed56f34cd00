import type { AccessRequest } from '../../contract/access.ts';
import { quote } from '../../platform/shell-quote.ts';

/** The command by which a person grants a request, safe to paste into a shell. */
export function approvalCommand({ folder, level, scope }: Omit<AccessRequest, 'id'>): string {
  const command = `deckhand roots add ${folder ? quote(folder) : 'FOLDER'} --access ${level}`;
  return folder === scope ? command : `${command} --for ${quote(scope)}`;
}
