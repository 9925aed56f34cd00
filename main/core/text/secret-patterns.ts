import path from 'node:path';
import { defaultSecretFiles } from '../../contract/preferences.ts';
import { Failure } from '../../platform/errors.ts';
import { foldName } from '../../platform/file-names.ts';
import { expandHome } from '../../platform/home-path.ts';
import { displayPath } from '../../platform/paths.ts';
import { globMatcher } from './glob-matcher.ts';

/** `base` is the project or root that holds the path. */
export type SecretTest = (filePath: string, base: string) => boolean;

type Matcher = (names: string[], absolute: string) => boolean;

/**
 * Patterns read as in `.gitignore`, at any depth and in any letter case. One that matches a folder
 * covers all that is in it, and one that starts with `!` makes an exception.
 */
export function secretTest(patterns: string[]): SecretTest {
  const { exceptions = [], secrets = [] } = Object.groupBy(patterns, (pattern) =>
    pattern.startsWith('!') ? 'exceptions' : 'secrets',
  );
  const [isSecret, isException] = [secrets.map(compile), exceptions.map(compile)];
  // The defaults look only at a file's name, which spares splitting every path.
  const namesOnly = patterns.every((pattern) => defaultSecretFiles.includes(pattern));
  return (filePath, base) => {
    const given = namesOnly ? [path.basename(filePath)] : displayPath(base, filePath).split('/');
    const names = given.map(foldName);
    const matches = (matcher: Matcher): boolean => matcher(names, filePath);
    return isSecret.some(matches) && !isException.some(matches);
  };
}

function compile(pattern: string): Matcher {
  const body = withBraces(expandHome(pattern.replace(/^!/, '').trim()).toLowerCase());
  const glob = body.replaceAll(/\\(?=[\w.])/g, '/').replace(/^\.?\/|\/(\*\*)?$/g, '');
  if (glob === '') throw new Failure('invalid_arguments', `"${pattern}" names no file`);
  // A folder called `.env` is usually a Python environment, so the defaults match files only.
  if (defaultSecretFiles.includes(pattern)) {
    const matches = globMatcher(glob);
    return (names) => matches(names.at(-1) ?? '');
  }
  const matches = globMatcher(`**/${glob}{,/**}`);
  if (!path.isAbsolute(body)) return (names) => matches(names.join('/'));
  return (_names, absolute) => matches(absolute.toLowerCase().replaceAll(path.sep, '/'));
}

/** Stored patterns may spell alternatives as a shell's extended globs do: `@(pem|key)`. */
function withBraces(glob: string): string {
  return glob.replaceAll(/[@+]?\(([^()]*\|[^()]*)\)/g, (_, list: string) => {
    return `{${list.replaceAll('|', ',')}}`;
  });
}
