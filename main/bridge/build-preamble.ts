import path from 'node:path';
import { parseArgs } from 'node:util';
import { lastingEnvironment } from '../base/app-image.ts';
import { type BridgePreamble, type ServerName, serverNames } from '../link/preamble.ts';
import { absoluteFolder } from '../link/state-folder.ts';
import { version } from '../link/version.ts';

export function buildPreamble(args: string[]): BridgePreamble {
  const { values } = parseArgs({
    args,
    options: {
      project: { type: 'string' },
      root: { type: 'string', multiple: true, default: [] },
      only: { type: 'string' },
    },
  });
  const listed = (process.env['DSH_OPS_ROOTS'] ?? '').split(path.delimiter);
  const roots = [...values.root, ...listed.map((folder) => folder.trim()).filter(Boolean)];
  return {
    kind: 'bridge',
    version,
    id: `${process.pid}-${Math.random().toString(36).slice(2)}`,
    pid: process.pid,
    cwd: process.cwd(),
    environment: lastingEnvironment(),
    project: values.project && absoluteFolder(values.project),
    roots: roots.map(absoluteFolder),
    servers: values.only?.split(',').map(parseServerName) ?? [...serverNames],
  };
}

function parseServerName(given: string): ServerName {
  const name = serverNames.find((each) => each === given.trim().toLowerCase());
  if (name) return name;
  throw new Error(`--only takes any of ${serverNames.join(', ')}, but got "${given}".`);
}
