import path from 'node:path';

/** The checkout, the npm package or the app's archive. The bundle runs from its `out/main`. */
export const appFolder = path.resolve(import.meta.dirname, '..', '..');

type Name =
  | 'deckhand.cjs'
  | 'supervisor.cjs'
  | 'png-encoder.cjs'
  | 'pdf-reader.cjs'
  | 'indexer.cjs'
  | 'gateway.cjs';

/** Where the build puts a program. */
export function builtFile(name: Name, folder = appFolder): string {
  return path.join(folder, 'out', 'main', name);
}

/** A program cannot be run from inside Electron's archive, so it is packaged beside it. */
export function unpacked(program: string): string {
  return program.replace(/(?<=[\\/]app\.asar)(?=[\\/](?:node_modules|out)[\\/])/, '.unpacked');
}
