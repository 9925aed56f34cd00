import { createRequire, registerHooks } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

/**
 * The host loads parts of itself on first use, and an upgrade may have removed their files by
 * then. So it holds the bytes of those that it has not loaded yet, and loads them from memory.
 */
export function cacheOwnModules(folder: string): void {
  // The `fs` that the build gives to imports cannot see into the app's archive.
  const { readdirSync, readFileSync } = process.getBuiltinModule('node:fs');
  const loaded = createRequire(path.join(folder, path.sep)).cache;
  const files = readdirSync(folder).map((name) => path.join(folder, name));
  const waiting = files.filter((file) => file.endsWith('.cjs') && !loaded[file]);
  const sources = new Map(waiting.map((file) => [pathToFileURL(file).href, readFileSync(file)]));
  const known = new Set(files.map((file) => pathToFileURL(file).href));
  const answer = { format: 'commonjs', shortCircuit: true };

  registerHooks({
    resolve(specifier, context, next) {
      const url = specifier.startsWith('./') && URL.parse(specifier, context.parentURL)?.href;
      return url && known.has(url) ? { ...answer, url } : next(specifier, context);
    },
    load(url, context, next) {
      const source = sources.get(url)?.toString();
      sources.delete(url);
      return source === undefined ? next(url, context) : { ...answer, source };
    },
  });
}
