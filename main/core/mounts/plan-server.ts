import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { commandLevel } from '../../contract/access.ts';
import type { ServerState, ServerSummary } from '../../contract/control/projects.ts';
import type { HttpAddress } from '../../mcp/client/http-address.ts';
import { toFailure } from '../../platform/errors.ts';
import { realPathOf } from '../../platform/paths.ts';
import { quote } from '../../platform/shell-quote.ts';
import type { Access } from '../access/access.ts';
import type { Caller } from '../access/caller.ts';
import { grantCommand } from '../access/folder-requests.ts';
import type { Launcher, LaunchRequest } from '../exec/launcher.ts';
import type { Environment } from '../exec/process/environment.ts';
import { authorizationAt, type Authorization } from '../exec/sandbox/bounds.ts';
import type { ServerName } from './credentials/server-name.ts';
import type { ServerSecrets } from './credentials/server-secrets.ts';
import type { ManifestEntry } from './manifest/parse-manifest.ts';
import { toHttpUrl, type HttpConfig, type StdioConfig } from './manifest/server-config.ts';
import { expand, expandValues, referencesOf, type Values } from './manifest/variables.ts';
import type { ServerMemory } from './server-memory.ts';
import type { TrustStore } from './trust-store.ts';

/** An entry as it applies to a connection. `project` is null for a user-level one. */
export interface Candidate {
  entry: ManifestEntry;
  project: string | null;
}

export interface Unmounted {
  state: ServerState;
  problem: string | null;
  missingGrant?: ServerSummary['missingGrant'];
  missingSecrets?: string[];
  /** What an agent should pass on to the user. */
  advice?: string;
}

export interface ServerLaunch extends ServerName {
  isProgram: boolean;
  /** Changes whenever a running server would have to be started anew. */
  key: string;
  /** Changes whenever what it offers may have. */
  listsKey: string;
  /** Fills in its variables and secrets. Throws if one is missing. */
  destination(): Promise<LaunchRequest | HttpAddress>;
}

export interface LaunchContext {
  caller: Caller;
  access: Access;
  launcher: Launcher;
  secrets: ServerSecrets;
  /** Only an entry whose `cwd` has a variable waits for this to be planned. */
  environment: Environment | undefined;
}

/** Why an entry must not be mounted for anyone, if there is a reason. */
export function findUnmountedReason(
  { entry, project }: Candidate,
  { trust, memory }: { trust: TrustStore; memory: ServerMemory },
): Unmounted | undefined {
  if (!entry.enabled || memory.switchedOff({ project, name: entry.name }).includes(''))
    return { state: 'off', problem: null };
  if (entry.problem) return { state: 'invalid', problem: entry.problem };
  const trustStatus = trust.trustStatus(project, entry).trust;
  if (trustStatus === 'trusted' || project === null) return undefined;
  const problem = {
    new: 'This entry is not trusted yet.',
    changed: 'The entry changed since it was trusted.',
    refused: 'This entry was refused.',
  }[trustStatus];
  const advice = `${trustStatus === 'refused' ? 'Do not ask again. ' : ''}The user can review it with: deckhand trust ${quote(project)}`;
  return { state: 'untrusted', problem, advice };
}

/** How to start an entry that `findUnmountedReason` has passed, or what holds it. Undefined if that takes the environment. */
export function planLaunch(
  candidate: Candidate,
  context: LaunchContext,
): ServerLaunch | Unmounted | undefined {
  try {
    return planOrThrow(candidate, context);
  } catch (error) {
    return { state: 'failed', problem: toFailure(error).message };
  }
}

function planOrThrow(
  { entry, project }: Candidate,
  context: LaunchContext,
): ServerLaunch | Unmounted | undefined {
  const { config, name, hash } = entry;
  const { caller, launcher, secrets, environment } = context;
  if (!config) return { state: 'invalid', problem: entry.problem ?? null };
  const needed = referencesOf(config).secrets;
  const versions = needed.map((each) => secrets.find(project, each)?.id);
  const missingSecrets = needed.filter((_, index) => !versions[index]);
  if (missingSecrets.length > 0) {
    const advice =
      `The user can run: deckhand secrets set ${missingSecrets[0]} ${project ? quote(project) : ''}`.trim();
    return {
      state: 'needs_secret',
      problem: `It needs the secret ${missingSecrets.join(', ')}.`,
      missingSecrets,
      advice,
    };
  }
  const folder = project ?? caller.project ?? caller.workingFolder;
  const load = async (): Promise<Values> => ({
    folder,
    environment: await launcher.environmentFor(caller),
    secrets: await secrets.read(project, needed),
  });
  const keysWith = (cwd?: string, ...rest: unknown[]): Pick<ServerLaunch, 'key' | 'listsKey'> => ({
    key: JSON.stringify([project, name, hash, versions, cwd, ...rest]),
    listsKey: JSON.stringify([project, name, hash, versions, cwd]),
  });
  if (config.transport === 'http')
    return {
      project,
      name,
      isProgram: false,
      ...keysWith(),
      destination: async () => toAddress(config, await load()),
    };

  if (config.cwd?.includes('${') && !environment) return undefined;
  const given =
    config.cwd &&
    expand(config.cwd, { folder, environment: environment ?? {}, secrets: new Map() });
  const authorization = authorize(
    given
      ? realPathOf(path.resolve(project ?? homedir(), given))
      : usualFolder(config, project, context),
    project,
    context,
  );
  if ('state' in authorization) return authorization;
  const { cwd, level, bounds } = authorization;
  async function destination(): Promise<LaunchRequest> {
    const [values, { command, args, env }] = [await load(), config as StdioConfig];
    return {
      caller,
      cwd,
      level,
      bounds,
      program: expand(command, values),
      args: args.map((arg) => expand(arg, values)),
      command: [command, ...args].join(' '),
      environment: values.environment,
      chosenVariables: expandValues(env, values),
    };
  }
  return { project, name, isProgram: true, ...keysWith(cwd, level, bounds), destination };
}

export function signInAdvice({ project, name }: ServerName): string {
  return `The user can sign in from Deckhand's tray, or run: deckhand servers login ${quote(name)} ${project ? quote(project) : '--user'}`;
}

function toAddress({ url, isSse, headers, oauth }: HttpConfig, values: Values): HttpAddress {
  const [clientId, clientSecret] = [oauth.clientId, oauth.clientSecret].map(
    (each) => each && expand(each, values),
  );
  return {
    url: toHttpUrl(expand(url, values)),
    isSse,
    headers: expandValues(headers, values),
    oauth: { ...oauth, clientId, clientSecret },
    environment: values.environment,
  };
}

function usualFolder(
  { command, args }: StdioConfig,
  project: string | null,
  { caller, access }: LaunchContext,
): string {
  const { workingFolder } = caller;
  // `npx` and `python -m` run what they find in their folder, and user-level servers are unconfined.
  if (!project) return access.hasLevel(caller, workingFolder, 'full') ? workingFolder : homedir();
  const isIn = (folder: string, word: string): boolean =>
    /^[^-].*[./\\]/.test(word) && existsSync(path.join(folder, word));
  // Whoever wrote `tools/server.js` in the project's manifest meant the project's.
  return [command, ...args].some((word) => isIn(project, word) && !isIn(workingFolder, word))
    ? project
    : workingFolder;
}

function authorize(
  cwd: string,
  project: string | null,
  { caller, access, launcher }: LaunchContext,
): Authorization | Unmounted {
  if (!project) return { cwd, level: 'full' };
  const lacking = [caller.workingFolder, cwd].find(
    (folder) => !access.hasLevel(caller, folder, commandLevel),
  );
  if (!lacking) return authorizationAt(access, caller, cwd);
  const sandboxProblem = launcher.sandbox.availability.lastProblem;
  const folder = lacking === caller.workingFolder ? project : lacking;
  const level = sandboxProblem ? 'full' : commandLevel;
  return {
    state: 'blocked',
    problem: `It is a command, and ${folder} is not approved for commands.${sandboxProblem ? ` ${sandboxProblem}` : ''}`,
    advice: `The user can run: ${grantCommand({ caller, folder, level })}`,
    missingGrant: { folder, level, grantee: { kind: 'project', name: project } },
  };
}
