import { sourceText } from '../data/source-text.ts';

export const OLD_NAME = 'fetchCargo';
export const NEW_NAME = 'loadCargo';
export const FAILURE = 'expected 41 to be 42';
export const READY = 'ready on port';

const sources = Array.from(
  { length: 120 },
  (_, index) => `src/module-${Math.floor(index / 10)}/file-${index}.ts`,
);
export const moduleFiles: string[] = sources.slice(0, 10);
export const filesWithTodo: string[] = sources.filter((_, index) => index % 6 === 0);
export const filesWithName: string[] = sources.filter((_, index) => index % 4 === 1);

/** 120 source files, a test run that fails in the middle of 3,000 lines, and a slow dev server. */
export function projectFiles(): Array<[string, string]> {
  const extras = (path: string): string =>
    (filesWithTodo.includes(path) ? '// TODO: look at this again\n' : '') +
    (filesWithName.includes(path) ? `export const held = ${OLD_NAME}();\n` : '');
  return [
    ...sources.map((path): [string, string] => [path, sourceText(path, 2048) + extras(path)]),
    [
      'tests.js',
      `for (let n = 0; n < 3000; n++) console.log(n === 1700 ? 'FAIL case 1700: ${FAILURE}' : 'pass case ' + n);
       process.exitCode = 1;`,
    ],
    [
      'server.js',
      `console.log('compiling');
       setTimeout(() => console.log('${READY} 5173'), 700);
       setTimeout(() => {}, 8000);`,
    ],
  ];
}
