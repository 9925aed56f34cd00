import { formatPatch, OMIT_HEADERS, structuredPatch } from 'diff';
import type { EntrySummary } from '../../../contract/control/projects.ts';
import type { Standing } from '../trust-store.ts';
import type { ManifestEntry } from './parse-manifest.ts';
import type { ServerConfig } from './server-config.ts';
import { variablesOf } from './variables.ts';

const diffLimitMs = 20;

/** What a person needs to see in order to judge an entry. */
export function summarizeEntry(entry: ManifestEntry, standing: Standing): EntrySummary {
  const { name, enabled, hash, definition, config, problem = null } = entry;
  const { trust, trustedBefore } = standing;
  return {
    name,
    enabled,
    trust,
    hash,
    transport: config?.transport ?? null,
    target: config ? targetOf(config) : '',
    definition,
    variables: config ? variablesOf(config) : [],
    diff: trustedBefore === undefined ? null : diff(trustedBefore, definition),
    problem,
  };
}

/** Quoted so that it shows where each argument ends. No shell ever reads it. */
function targetOf(config: ServerConfig): string {
  if (config.transport === 'http') return config.url;
  return [config.command, ...config.args]
    .map((word) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word)))
    .join(' ');
}

function diff(before: string, after: string): string {
  const options = { context: 2, timeout: diffLimitMs };
  const patch = structuredPatch('', '', `${before}\n`, `${after}\n`, undefined, undefined, options);
  return patch ? formatPatch(patch, OMIT_HEADERS) : 'Too much differs to show.\n';
}
