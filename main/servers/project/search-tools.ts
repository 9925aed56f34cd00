import { listingsOf } from '../../core/mounts/catalog.ts';
import type { Mounts } from '../../core/mounts/mounts.ts';
import { slugOf } from '../../core/mounts/names.ts';
import { clipAround } from '../../core/text/clip.ts';

const maxResultChars = 35_000;
const charsForNames = 5000;
const charsForServerText = 6000;

/** Tools come whole while they fit, and then by name, to be asked for with a narrower query. */
export function searchTools(mounts: Mounts, query: string): object {
  const words = query.toLowerCase().split(/\s+/);
  const matching = listingsOf(mounts.catalog.tools)
    .filter(({ name, description = '' }) => {
      const text = `${name} ${description}`.toLowerCase();
      return words.every((word) => text.includes(word));
    })
    .toSorted((left, right) => Number(right.name === query) - Number(left.name === query));

  const { errors } = mounts;
  const overview = { servers: describeServers(mounts), ...(errors.length > 0 && { errors }) };
  let room = maxResultChars - charsForNames - JSON.stringify(overview).length;
  const tools = [];
  const left = [];
  for (const { name, description, inputSchema } of matching) {
    const size = JSON.stringify({ name, description, inputSchema }).length + 1;
    if (size > room) left.push(name);
    else {
      tools.push({ name, description, inputSchema });
      room -= size;
    }
  }
  if (left.length === 0) return { ...overview, tools };
  room += charsForNames;
  const more = left.filter((name) => (room -= name.length + 3) > 0);
  return { ...overview, tools, truncated: true, total: matching.length, more };
}

/** Of an entry that nobody has trusted, a model gets to read no more than a slug. */
function describeServers(mounts: Mounts): object[] {
  const servers = mounts.summarize().filter(({ state }) => state !== 'off');
  const clip = (text: unknown): string | undefined =>
    typeof text === 'string' ? clipAround(text, 0, charsForServerText / servers.length) : undefined;
  return servers.map(({ name, origin, state, problem, tools }) => {
    const greeting = mounts.servers.find((server) => server.name === name)?.session?.greeting;
    return {
      name: slugOf(name),
      origin,
      state,
      problem: clip(problem),
      tools: tools.length,
      instructions: clip(greeting?.instructions),
    };
  });
}
