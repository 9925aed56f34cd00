import path from 'node:path';

type Name = 'deckhand.cjs' | 'supervisor.cjs' | 'png-encoder.cjs' | 'apply-seccomp';

/** Where the build puts a program, in a checkout, the npm package or the app's archive. */
export function builtFile(appFolder: string, name: Name): string {
  return path.join(appFolder, 'out', 'main', name);
}
