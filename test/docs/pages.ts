import { globSync } from 'node:fs';
import { repository } from '../../scripts/locations.ts';
import { readText } from '../support/files.ts';

const fenced = /^ *```(.*)\n([^]*?)^ *```$/gm;

export const pages = globSync(['*.md', 'docs/**/*.md'], { cwd: repository }).toSorted();

export const blocksOf = (page) =>
  Array.from(readText(repository, page).matchAll(fenced), ([, mark, body]) => ({ mark, body }));

export const proseOf = (page) => readText(repository, page).replaceAll(fenced, '');
