import path from 'node:path';
import type { ImportableServer } from '../../contract/control/projects.ts';
import { toFailure } from '../../platform/errors.ts';
import { isRecord } from '../../platform/json.ts';
import { readClientConfig } from '../setup/clients/client-config.ts';
import { knownClients } from '../setup/clients/known-clients.ts';
import { thisComputer, withLoginEnvironment } from '../setup/computer.ts';
import { extractSecrets } from './manifest/extract-secrets.ts';
import { isEntry, toDefinition, type Definition } from './manifest/foreign-entry.ts';
import { toEntry } from './manifest/parse-manifest.ts';
import type { Projects } from './projects.ts';
import { summarizeEntry } from './summarize-entry.ts';

interface Source {
  file: string;
  keys: string[];
  /** Whose manifest its servers would go into. */
  project: string | null;
}

export interface Importable {
  servers: { shown: ImportableServer; definition: Definition }[];
  /** The files that could not be read. */
  problems: string[];
}

/** The servers in clients' own configs that Deckhand does not have. Their tokens are not shown. */
export async function findImportable(
  projects: Projects,
  project: string | null,
): Promise<Importable> {
  const found: Importable = { servers: [], problems: [] };
  for (const source of await sourcesFor(project)) {
    const config = await readClientConfig(source.file).catch(
      (error: unknown) => void found.problems.push(`${source.file}: ${toFailure(error).message}`),
    );
    const servers = source.keys.reduce<unknown>(
      (node, key) => (isRecord(node) ? node[key] : undefined),
      config,
    );
    for (const [name, given] of Object.entries(isRecord(servers) ? servers : {})) {
      const isKnown =
        projects.manifestOf(source.project).entries.some((entry) => entry.name === name) ||
        found.servers.some(
          ({ shown }) => shown.project === source.project && shown.entry.name === name,
        );
      if (isKnown || name === 'deckhand' || !isEntry(given)) continue;
      const definition = toDefinition(given);
      const entry = summarizeEntry(toEntry(name, extractSecrets(name, definition).definition), {
        trust: 'new',
      });
      if (entry.problem) found.problems.push(`${source.file}: "${name}" is broken.`);
      else
        found.servers.push({
          definition,
          shown: { source: source.file, project: source.project, entry },
        });
    }
  }
  found.problems = [...new Set(found.problems)];
  return found;
}

async function sourcesFor(project: string | null): Promise<Source[]> {
  const computer = await withLoginEnvironment(thisComputer());
  const own = Object.values(knownClients).map((client) => ({
    file: client.configFile(computer),
    keys: [client.serversKey],
    project: null,
  }));
  if (!project) return own;
  const inProject = (name: string, key: string): Source => ({
    file: path.join(project, name),
    keys: [key],
    project,
  });
  return [
    inProject('.mcp.json', 'mcpServers'),
    inProject('.cursor/mcp.json', 'mcpServers'),
    inProject('.vscode/mcp.json', 'servers'),
    {
      file: knownClients['claude-code'].configFile(computer),
      keys: ['projects', project, 'mcpServers'],
      project,
    },
    ...own,
  ];
}
