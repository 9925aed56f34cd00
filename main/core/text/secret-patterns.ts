import path from 'node:path';
import { Failure } from '../../platform/errors.ts';
import { foldName } from '../../platform/file-names.ts';
import { globMatcher } from './glob-matcher.ts';

/** `patterns` are globs on the file's name; one that starts with `!` makes an exception. */
export function secretTest(patterns: string[]): (filePath: string) => boolean {
  const { exceptions = [], secrets = [] } = Object.groupBy(patterns, (pattern) =>
    pattern.startsWith('!') ? 'exceptions' : 'secrets',
  );
  const isSecret = anyName(secrets);
  const isException = anyName(exceptions.map((pattern) => pattern.slice(1)));
  return (filePath) => {
    const name = foldName(path.basename(filePath));
    return isSecret(name) && !isException(name);
  };
}

function anyName(globs: string[]): (name: string) => boolean {
  if (globs.includes('')) throw new Failure('invalid_arguments', 'a pattern is empty');
  const matchers = globs.map((glob) => globMatcher(withBraces(glob.toLowerCase())));
  return (name) => matchers.some((matches) => matches(name));
}

/** Stored patterns may spell alternatives as a shell's extended globs do: `@(pem|key)`. */
function withBraces(glob: string): string {
  return glob.replaceAll(/[@+]?\(([^()]*\|[^()]*)\)/g, (_, list: string) => {
    return `{${list.replaceAll('|', ',')}}`;
  });
}
