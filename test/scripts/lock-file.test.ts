import { expect, test } from 'vitest';
import lock from '../../package-lock.json' with { type: 'json' };

const packages = Object.entries(lock.packages);

test('the lock file names no registry (install with --omit-lockfile-registry-resolved)', () => {
  expect(packages.filter(([, entry]) => 'resolved' in entry).map(([path]) => path)).toEqual([]);
});

test("the lock file keeps every platform's optional packages", () => {
  const locked = new Set(packages.map(([path]) => path.split('node_modules/').at(-1)));
  const optional = packages.flatMap(([, entry]) => Object.keys(entry.optionalDependencies ?? {}));
  expect(optional).toContain('@vscode/ripgrep-darwin-arm64');
  expect(optional.filter((name) => !locked.has(name))).toEqual([]);
});
