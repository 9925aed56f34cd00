import type { Node } from 'jsonc-parser';
import { Failure } from '../../../platform/errors.ts';
import { isBlankJsonc } from '../../text/edit-jsonc.ts';
import { describePosition, parseJsoncTree } from '../../text/jsonc.ts';

export interface Property {
  name: string;
  node: Node;
  value: Node;
}

/** The entries of a manifest, where they stand in its text. Throws if it is no manifest. */
export function findEntries(text: string): Map<string, Property> {
  const root = parseJsoncTree(text);
  const servers = serversOf(root)?.value;
  const isEmpty = root?.type === 'object' && root.children?.length === 0;
  if (servers?.type !== 'object' && !isEmpty) {
    const where = describePosition(text, (servers ?? propertiesOf(root)[0]?.node ?? root)?.offset);
    throw new Failure('invalid_manifest', `expected {"mcpServers": {NAME: entry}} ${where}.`);
  }
  // Of two with one name the last counts, as in any JSON reader.
  return new Map(propertiesOf(servers).map((property) => [property.name, property]));
}

/** The key that holds the entries, for an edit. */
export function serversKeyOf(text: string): string {
  return (isBlankJsonc(text) ? undefined : serversOf(parseJsoncTree(text))?.name) ?? 'mcpServers';
}

/** VS Code and Codex have keys of their own. */
function serversOf(root: Node | undefined): Property | undefined {
  const found = ['mcpServers', 'servers', 'mcp_servers'].map((key) =>
    propertiesOf(root).findLast(({ name }) => name === key),
  );
  return found.find(Boolean);
}

function propertiesOf(object: Node | undefined): Property[] {
  if (object?.type !== 'object') return [];
  return (object.children ?? []).flatMap((node) => {
    const [key, value] = node.children ?? [];
    return key && value ? [{ name: key.value as string, node, value }] : [];
  });
}
