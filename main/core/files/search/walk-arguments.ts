import { readdirSync } from 'node:fs';
import path from 'node:path';
import { statOf } from '../../disk/stat.ts';
import { escapeGlob, type Glob } from '../../text/glob.ts';

/** Windows limits a command line to 32,767 characters. */
const maxPrunedFolders = 150;
const maxNamedChars = process.platform === 'win32' ? 20_000 : 400_000;

/** Mapped files are checked for NULs only at their start, so results would depend on how many there are. */
const common = [
  '--no-config',
  '--hidden',
  '--null',
  '--no-mmap',
  '--path-separator=/',
  '--glob=!.git',
];
const ignoring = [
  '--glob=!node_modules',
  '--no-ignore-global',
  '--no-ignore-dot',
  '--no-ignore-messages',
];

/** Whose ignore rules a walk obeys. Outside a repository, those further up (say, of dotfiles) do not count. */
export function walkArguments(rules: 'repository' | 'folder' | 'none'): string[] {
  if (rules === 'none') return [...common, '--no-ignore'];
  return [
    ...common,
    ...ignoring,
    ...(rules === 'folder' ? ['--no-require-git', '--no-ignore-parent'] : []),
  ];
}

/** The arguments of each run that it takes to search these files. */
export function namedArguments(files: string[]): string[][] {
  const runs: string[][] = [];
  let room = 0;
  for (const file of files) {
    if ((room -= file.length + 10) < 0) {
      runs.push([...walkArguments('none'), '--with-filename', '--']);
      room = maxNamedChars;
    }
    runs.at(-1)?.push(`./${file}`);
  }
  return runs;
}

/** The glob itself is never passed, because ripgrep would let it override `.gitignore`. It only prunes. */
export function pruningArguments(folder: string, { fileName, folders }: Glob): string[] {
  const pruned = siblingFolders(folder, folders).slice(0, maxPrunedFolders);
  return [
    ...(fileName ? [`--type-add=wanted:${fileName}`, '--type=wanted'] : []),
    ...pruned.map((each) => `--glob=!/${escapeGlob(each)}/`),
  ];
}

function siblingFolders(root: string, wanted: string[]): string[] {
  const beside: string[] = [];
  for (const [depth, name] of wanted.entries()) {
    const parents = wanted.slice(0, depth);
    const folder = path.join(root, ...parents);
    if (!statOf(folder)?.isDirectory()) break;
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.isDirectory() && entry.name !== name)
        beside.push([...parents, entry.name].join('/'));
    }
  }
  return beside;
}
