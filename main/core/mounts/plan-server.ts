import { homedir } from 'node:os';
import path from 'node:path';
import { commandLevel, covers, type Level } from '../../contract/access.ts';
import type { ServerState, ServerSummary } from '../../contract/control/projects.ts';
import { realPathOf } from '../../platform/paths.ts';
import { quote } from '../../platform/shell-quote.ts';
import type { Access } from '../access/access.ts';
import type { Caller } from '../access/caller.ts';
import { grantCommand } from '../access/folder-requests.ts';
import type { Environment } from '../exec/process/environment.ts';
import { authorizationAt } from '../exec/sandbox/bounds.ts';
import type { ManifestEntry } from './manifest/parse-manifest.ts';
import { toHttpUrl, type HttpConfig, type StdioConfig } from './manifest/server-config.ts';
import { expand, expandValues } from './manifest/variables.ts';
import type { Destination } from './open-transport.ts';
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
  /** What an agent should pass on to the user. */
  advice?: string;
}

export interface ServerLaunch {
  destination: Destination;
  /** Changes whenever a running server would have to be started anew. */
  key: string;
}

export interface LaunchContext {
  caller: Caller;
  access: Access;
  environment: Environment;
  /** Why there is no sandbox, if that is known. */
  sandboxProblem: string | undefined;
}

/** Why an entry must not be mounted for anyone, if there is a reason. */
export function findUnmountedReason(
  { entry, project }: Candidate,
  trust: TrustStore,
): Unmounted | undefined {
  if (!entry.enabled) return { state: 'off', problem: null };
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

/** How to start an entry that `findUnmountedReason` has passed, or what holds it. Throws on a bad variable. */
export function planLaunch(candidate: Candidate, context: LaunchContext): ServerLaunch | Unmounted {
  const { entry, project } = candidate;
  const { config } = entry;
  if (!config) return { state: 'invalid', problem: entry.problem ?? null };
  const destination =
    config.transport === 'http'
      ? planAddress(config, context.environment)
      : planProgram(config, project, context);
  if ('state' in destination) return destination;
  const { level, cwd, bounds } = 'program' in destination ? destination.program : {};
  return {
    destination,
    key: JSON.stringify([project, entry.name, entry.hash, level, cwd, bounds]),
  };
}

function planAddress({ url, headers }: HttpConfig, environment: Environment): Destination {
  return { url: toHttpUrl(expand(url, environment)), headers: expandValues(headers, environment) };
}

function planProgram(
  config: StdioConfig,
  project: string | null,
  { caller, access, environment, sandboxProblem }: LaunchContext,
): Destination | Unmounted {
  const levelAt = (filePath: string): Level | undefined =>
    access.reach(caller).rootAt(filePath)?.level;
  const { workingFolder } = caller;
  // `npx` and `python -m` run what they find in their folder, and user-level servers are unconfined.
  const usual = project || levelAt(workingFolder) === 'full' ? workingFolder : homedir();
  const given = config.cwd && expand(config.cwd, environment);
  const cwd = given ? realPathOf(path.resolve(project ?? homedir(), given)) : usual;

  const needsCommandLevel = [workingFolder, cwd].find(
    (filePath) => !covers(levelAt(filePath), commandLevel),
  );
  if (project && needsCommandLevel) {
    const folder = needsCommandLevel === workingFolder ? project : needsCommandLevel;
    const level = sandboxProblem ? 'full' : commandLevel;
    return {
      state: 'blocked',
      problem: `It is a command, and ${folder} is not approved for commands.${sandboxProblem ? ` ${sandboxProblem}` : ''}`,
      advice: `The user can run: ${grantCommand({ caller, folder, level })}`,
      missingGrant: { folder, level, grantee: { kind: 'project', name: project } },
    };
  }
  return {
    program: {
      caller,
      ...(project ? authorizationAt(access, caller, cwd) : { cwd, level: 'full' }),
      program: expand(config.command, environment),
      args: config.args.map((arg) => expand(arg, environment)),
      command: [config.command, ...config.args].join(' '),
      environment,
      chosenVariables: expandValues(config.env, environment),
    },
  };
}
