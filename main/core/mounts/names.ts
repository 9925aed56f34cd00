import { hash } from 'node:crypto';

/** Clients put a prefix of their own before a name, and models take at most 64 characters. */
const maxNameLength = 48;
const hashDigits = 8;

export interface Offer {
  server: string;
  /** As its server knows it. */
  name: string;
}

export function slugOf(server: string): string {
  if (/^[\w-]{1,32}$/.test(server)) return server;
  const plain = plainText(server).replaceAll(/^_+|_+$/g, '');
  return `${plain.slice(0, 20) || 'server'}_${shortHash(server)}`;
}

/** How all of a server's tool names begin. A shortened one keeps the rest for the tool's own name. */
export function prefixOf(server: string): string {
  return `mcp__${slugOf(server).slice(0, 16)}`;
}

/**
 * Gives each offer a name of its own. All parties to a collision get a hash, so that a name never
 * passes from one tool to another, in whatever order servers come and go.
 */
export function nameTools<Each extends Offer>(offers: Each[]): Map<string, Each> {
  const named = offers.map((offer) => ({ offer, ...namesFor(offer) }));
  const uses = Map.groupBy(
    named.flatMap(({ plain, hashed }) => [plain, hashed]),
    (name) => name,
  );
  const isUsable = (name: string): boolean =>
    name.length <= maxNameLength && /^[\w-]+$/.test(name) && uses.get(name)?.length === 1;
  return new Map(
    named.map(({ offer, plain, hashed }) => [isUsable(plain) ? plain : hashed, offer]),
  );
}

/** A prompt keeps its name, unless two servers use it. */
export function namePrompts<Each extends Offer>(offers: Each[]): Map<string, Each> {
  const uses = Map.groupBy(offers, ({ name }) => name);
  return new Map(
    Array.from(nameTools(offers), ([qualified, offer]) => [
      uses.get(offer.name)?.length === 1 ? offer.name : qualified,
      offer,
    ]),
  );
}

function namesFor({ server, name }: Offer): { plain: string; hashed: string } {
  const room = maxNameLength - hashDigits - 1;
  const start = `${prefixOf(server)}__${plainText(name)}`.slice(0, room);
  return {
    plain: `mcp__${slugOf(server)}__${name}`,
    hashed: `${start}_${shortHash(JSON.stringify([server, name]))}`,
  };
}

function plainText(text: string): string {
  return text.normalize('NFKD').replaceAll(/[^\w-]+/g, '_');
}

function shortHash(text: string): string {
  return hash('sha256', text).slice(0, hashDigits);
}
