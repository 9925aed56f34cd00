import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { isOwnProgram } from '../command-on-path.ts';
import { programOnPath, type Computer } from '../computer.ts';
import {
  ownCommand,
  ownScript,
  stateVariables,
  type Command,
  type Installation,
} from '../own-command.ts';
import type { KnownClient } from './known-clients.ts';

export type ServerEntry = Record<string, unknown>;
type Shape = Pick<KnownClient, 'fields' | 'timeout' | 'hasCommandArray'>;

/** Deckhand's longest call, and a limit that lets its answer arrive. */
const longestCallSeconds = 600;
const timeoutSeconds = 660;

const words = z.array(z.string()).catch([]);
const table = z.record(z.string(), z.unknown()).catch({});

/** The entry that runs this Deckhand. What the user added to an earlier one stays. */
export function wantedEntry(
  shape: Shape,
  earlier: unknown,
  computer: Computer,
  installation: Installation,
): ServerEntry {
  const entry = { ...table.parse(earlier) };
  const present = commandOf(shape, entry);
  const flags = present.args.includes('mcp')
    ? present.args.slice(present.args.indexOf('mcp'))
    : ['mcp'];
  const own = ownCommand(computer, installation);
  const { program, args, variables } = runsThisCopy(present, own, computer, installation)
    ? present
    : {
        ...own,
        args: [...own.args, ...flags],
        variables: { ...present.variables, ...own.variables },
      };

  Object.assign(
    entry,
    shape.hasCommandArray ? { command: [program, ...args] } : { command: program, args },
  );
  for (const [key, value] of Object.entries(shape.fields ?? {})) entry[key] ??= value;
  if (entry['enabled'] === false) entry['enabled'] = true;
  if (entry['disabled'] === true) entry['disabled'] = false;
  const env = { ...variables, ...stateVariables(computer, installation) };
  if (Object.keys(env).length > 0) entry[envKey(shape)] = env;
  if (shape.timeout) {
    const { key, perSecond } = shape.timeout;
    const isLongEnough = Number(entry[key]) > longestCallSeconds * perSecond;
    if (!isLongEnough) entry[key] = timeoutSeconds * perSecond;
  }
  return entry;
}

export function outdatedKeys(earlier: unknown, wanted: ServerEntry): string[] {
  // Through JSON, because a TOML parser's tables need not have the usual prototype.
  const plain = (value: unknown): ServerEntry => JSON.parse(JSON.stringify(value)) as ServerEntry;
  const [present, due] = [plain(table.parse(earlier)), plain(wanted)];
  return Object.keys(due).filter((key) => !isDeepStrictEqual(present[key], due[key]));
}

function envKey({ hasCommandArray }: Shape): string {
  return hasCommandArray ? 'environment' : 'env';
}

function commandOf(shape: Shape, entry: ServerEntry): Command {
  const { command, args } = entry;
  const [program = '', ...rest] = shape.hasCommandArray
    ? words.parse(command)
    : [typeof command === 'string' ? command : '', ...words.parse(args)];
  return {
    program,
    args: rest,
    variables: table.parse(entry[envKey(shape)]) as Command['variables'],
  };
}

/**
 * The app runs on Electron and the CLI on Node, and each must accept the entry that the other
 * wrote.
 */
function runsThisCopy(
  { program, args, variables }: Command,
  own: Command,
  computer: Computer,
  installation: Installation,
): boolean {
  const file = program && programOnPath(computer, program);
  if (!file || !args.includes('mcp')) return false;
  const leading = args.slice(0, args.indexOf('mcp'));
  if (leading.length === 0) return isOwnProgram(file, computer, installation);

  const actsAsNode =
    /^node/i.test(path.basename(file)) || variables['ELECTRON_RUN_AS_NODE'] === '1';
  const isScript = isDeepStrictEqual(leading, [ownScript(installation)]);
  const isSame = file === own.program && isDeepStrictEqual(leading, own.args);
  return actsAsNode && (isSame || (isScript && !installation.appFolder.endsWith('.asar')));
}
