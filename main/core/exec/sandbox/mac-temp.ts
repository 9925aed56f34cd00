// Apple's tools ask the system for the user's temp folder, which the sandbox closes, and ignore TMPDIR.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { statOf } from '../../disk/stat.ts';
import type { Environment } from '../process/environment.ts';
import type { PrivateFolder } from './private-folder.ts';

export const mktempScript = `#!/bin/sh
flags= prefix=tmp
while getopts :dqut: option; do
  case $option in
    t) prefix=$OPTARG ;;
    [dqu]) flags="$flags -$option" ;;
    *) exec /usr/bin/mktemp "$@" ;;
  esac
done
[ $OPTIND -gt $# ] || exec /usr/bin/mktemp "$@"
exec /usr/bin/mktemp $flags "$TMPDIR/$prefix.XXXXXXXXXX"
`;

/** The variables that lead them to the private one, with a `mktemp` first on PATH. */
export function macTempVariables({ temp, mounts }: PrivateFolder, searchPath: string): Environment {
  const script = path.join(mounts, 'mktemp');
  if (!statOf(script)) writeFileSync(script, mktempScript, { mode: 0o755 });
  return {
    PATH: `${mounts}:${searchPath}`,
    xcrun_db: path.join(temp, 'xcrun_db'),
    TMPPREFIX: path.join(temp, 'zsh'),
  };
}
