import path from 'node:path';
import { parseArgs } from 'node:util';
import { serverNames, type BridgePreamble, type ServerName } from '../ipc/preamble.ts';
import { environmentOutsideAppImage } from '../platform/app-image.ts';
import { absolutePath } from '../platform/home-path.ts';
import { version } from '../platform/version.ts';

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
    environment: environmentOutsideAppImage(),
    project: values.project && absolutePath(values.project),
    roots: roots.map(absolutePath),
    servers: values.only?.split(',').map(parseServerName) ?? [...serverNames],
  };
}

function parseServerName(given: string): ServerName {
  const name = serverNames.find((each) => each === given.trim().toLowerCase());
  if (name) return name;
  throw new Error(`--only takes any of ${serverNames.join(', ')}, but got "${given}".`);
}
