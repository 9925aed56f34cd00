// An AppImage is mounted somewhere new at each start, and the mount ends with that process.
import path from 'node:path';

type Variables = Record<string, string | undefined>;

export interface NodeLaunch {
  program: string;
  args: string[];
}

const launcherLists = ['PATH', 'LD_LIBRARY_PATH', 'XDG_DATA_DIRS', 'GSETTINGS_SCHEMA_DIR'];

/** The variables are inherited, so they may be those of an editor that is an AppImage itself. */
export function ownAppImage(
  env: Variables = process.env,
  runtime: string = process.execPath,
): string | undefined {
  const mount = env['APPDIR'];
  return mount && runtime.startsWith(path.join(mount, path.sep)) ? env['APPIMAGE'] : undefined;
}

/** How to run one of our scripts so that it outlives this process. Electron needs ELECTRON_RUN_AS_NODE too. */
export function launchScript(
  script: string,
  env: Variables = process.env,
  runtime: string = process.execPath,
): NodeLaunch {
  const appImage = ownAppImage(env, runtime);
  if (!appImage) return { program: runtime, args: [script] };
  const inside = path.relative(path.dirname(runtime), script);
  const load = `require(path.join(path.dirname(process.execPath),${JSON.stringify(inside)}))`;
  // The AppImage's launcher may prepend --no-sandbox, which Node refuses, unless it is there
  // already. Here it only fills argv[1].
  return { program: appImage, args: ['-e', load, '--', '--no-sandbox'] };
}

/** This process's environment, without what points into its own mount. */
export function environmentOutsideAppImage(): Variables {
  if (!ownAppImage()) return process.env;
  const { APPDIR: mount = '', APPIMAGE: _file, ARGV0: _name, OWD: _folder, ...env } = process.env;
  for (const name of launcherLists) {
    const kept = env[name]?.split(':').filter((folder) => !folder.startsWith(mount));
    if (kept?.length) env[name] = kept.join(':');
    else delete env[name];
  }
  return env;
}
