import { isVisibleTo, listingsOf } from '../../core/mounts/catalog.ts';
import type { Mounts } from '../../core/mounts/mounts.ts';
import { slugOf } from '../../core/mounts/names.ts';
import { signInAdvice } from '../../core/mounts/plan-server.ts';
import { clipAround } from '../../platform/strings.ts';
import { fitItems, jsonChars, maxResultChars, takeFitting } from '../fit-result.ts';

const charsForNames = 5000;
const charsForServerText = 6000;

/** Tools come whole while they fit, and then by name, to be asked for with a narrower query. */
export function searchTools(mounts: Mounts, query: string): object {
  const words = query.toLowerCase().split(/\s+/);
  const matching = listingsOf(mounts.catalog.tools)
    .filter((tool) => isVisibleTo('model', tool))
    .filter(({ name, description = '' }) => {
      const text = `${name} ${description}`.toLowerCase();
      return words.every((word) => text.includes(word));
    })
    .toSorted((left, right) => Number(right.name === query) - Number(left.name === query));

  const { errors } = mounts;
  const overview = { servers: describeServers(mounts), ...(errors.length > 0 && { errors }) };
  const budget = maxResultChars - charsForNames - jsonChars(overview);
  const described = matching.map(({ name, description, inputSchema }) => ({
    name,
    description,
    inputSchema,
  }));
  // One huge tool must not hide those after it.
  const tools = takeFitting(
    described.filter((tool) => jsonChars(tool) < budget),
    budget,
  );
  if (tools.length === described.length) return { ...overview, tools };

  const rest = described.filter((tool) => !tools.includes(tool)).map(({ name }) => name);
  const more = fitItems(rest, [overview, tools]);
  return { ...overview, tools, truncated: true, total: matching.length, more };
}

/** Of an entry that nobody has trusted, a model gets to read no more than a slug. */
function describeServers(mounts: Mounts): object[] {
  const servers = mounts.summarize().filter(({ state }) => state !== 'off');
  const clip = (text: unknown): string | undefined =>
    typeof text === 'string' ? clipAround(text, 0, charsForServerText / servers.length) : undefined;
  return servers.map(({ name, origin, state, problem, tools }) => {
    const info = mounts.servers.find((server) => server.name === name)?.lists.known.info;
    return {
      name: slugOf(name),
      origin,
      state,
      problem: clip(problem && [problem, adviceOf(mounts, name)].join(' ').trim()),
      tools: tools.length,
      instructions: clip(info?.instructions),
    };
  });
}

function adviceOf(mounts: Mounts, name: string): string | undefined {
  const status = mounts.slot(name)?.status;
  if (status && 'refusal' in status && status.refusal) return signInAdvice(status.launch);
  return status && 'advice' in status ? status.advice : undefined;
}
