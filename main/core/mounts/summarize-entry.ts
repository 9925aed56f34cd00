import type { ManifestEntrySummary } from '../../contract/control/projects.ts';
import { diffTexts } from '../text/unified-diff.ts';
import type { ManifestEntry } from './manifest/parse-manifest.ts';
import type { ServerConfig } from './manifest/server-config.ts';
import { referencesOf } from './manifest/variables.ts';
import type { TrustStatus } from './trust-store.ts';

/** What a person needs to see in order to judge an entry. */
export function summarizeEntry(
  entry: ManifestEntry,
  trustStatus: TrustStatus,
): ManifestEntrySummary {
  const { name, enabled, hash, definition, config, problem = null } = entry;
  const { trust, trustedBefore } = trustStatus;
  return {
    name,
    enabled,
    trust,
    hash,
    transport: config?.transport ?? null,
    target: config ? targetOf(config) : '',
    definition,
    ...(config ? referencesOf(config) : { variables: [], secrets: [] }),
    diff: trustedBefore === undefined ? null : diffTexts(`${trustedBefore}\n`, `${definition}\n`),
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
