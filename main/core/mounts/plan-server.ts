import { homedir } from 'node:os';
import path from 'node:path';
import { commandLevel, covers, type Level } from '../../contract/access.ts';
import type { ServerState } from '../../contract/control/projects.ts';
import type { Access } from '../access/access.ts';
import { approvalCommand, quote } from '../access/approval-command.ts';
import { type Caller, scopeOf } from '../access/caller.ts';
import { realPathOf } from '../access/paths.ts';
import { type Environment, scrubbed } from '../process/environment.ts';
import { termsAt } from '../sandbox/bounds.ts';
import type { ManifestEntry } from './manifest/parse-manifest.ts';
import { type HttpConfig, type StdioConfig, toHttpUrl } from './manifest/server-config.ts';
import { expand, expandValues } from './manifest/variables.ts';
import type { Destination } from './session/link.ts';
import type { TrustStore } from './trust-store.ts';

/** An entry as it applies to a connection. `project` is null for a user-level one. */
export interface Candidate {
  entry: ManifestEntry;
  project: string | null;
}

export interface Hold {
  state: ServerState;
  problem: string | null;
  /** The folder whose level is too low. */
  lacking?: string;
}

export interface Launch {
  destination: Destination;
  /** Changes whenever a running server would have to be started anew. */
  key: string;
}

export interface Circumstances {
  caller: Caller;
  access: Access;
  environment: Environment;
  /** Why there is no sandbox, if that is known. */
  sandboxProblem: string | undefined;
}

/** Why an entry must not be mounted for anyone, if there is a reason. */
export function findHold({ entry, project }: Candidate, trust: TrustStore): Hold | undefined {
  if (!entry.enabled) return { state: 'off', problem: null };
  if (entry.problem) return { state: 'invalid', problem: entry.problem };
  const standing = trust.standing(project, entry).trust;
  if (standing === 'trusted' || project === null) return undefined;
  const why = {
    new: 'The user has not trusted this entry yet.',
    changed: 'The entry changed since the user trusted it.',
    refused: 'The user refused this entry. Do not ask again.',
  }[standing];
  const problem = `${why} They can review it with: deckhand trust ${quote(project)}`;
  return { state: 'untrusted', problem };
}

/** How to start an entry that `findHold` has passed, or what holds it. Throws on a bad variable. */
export function planLaunch(candidate: Candidate, circumstances: Circumstances): Launch | Hold {
  const { entry, project } = candidate;
  const { config } = entry;
  if (!config) return { state: 'invalid', problem: entry.problem ?? null };
  const destination =
    config.transport === 'http'
      ? planAddress(config, circumstances.environment)
      : planProgram(config, project, circumstances);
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
  { caller, access, environment, sandboxProblem }: Circumstances,
): Destination | Hold {
  const levelAt = (place: string): Level | undefined => access.reach(caller).rootAt(place)?.level;
  const { workingFolder } = caller;
  // `npx` and `python -m` run what they find in their folder, and user-level servers are unconfined.
  const usual = project || levelAt(workingFolder) === 'full' ? workingFolder : homedir();
  const given = config.cwd && expand(config.cwd, environment);
  const cwd = given ? realPathOf(path.resolve(project ?? homedir(), given)) : usual;

  const lacking = [workingFolder, cwd].find((place) => !covers(levelAt(place), commandLevel));
  if (project && lacking) {
    const folder = lacking === workingFolder ? project : lacking;
    const { client } = caller;
    const command = approvalCommand({
      folder,
      level: sandboxProblem ? 'full' : commandLevel,
      scope: scopeOf(caller),
      client,
    });
    const problem = `It is a command, and ${folder} is not approved for commands. ${sandboxProblem ? `${sandboxProblem} ` : ''}The user can run: ${command}`;
    return { state: 'blocked', problem, lacking: folder };
  }
  const chosenVariables = expandValues(config.env, environment);
  return {
    program: {
      caller,
      ...(project ? termsAt(access, caller, cwd) : { cwd, level: 'full' }),
      program: expand(config.command, environment),
      args: config.args.map((arg) => expand(arg, environment)),
      environment: { ...scrubbed(environment), ...chosenVariables },
      chosenVariables,
    },
  };
}
