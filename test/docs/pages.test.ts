import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { renderToolsPage, toolsPage } from '../../scripts/docs/tools-page.ts';
import { repository } from '../../scripts/locations.ts';
import { readText } from '../support/files.ts';
import { pages, proseOf } from './pages.ts';

const linksOf = (page) =>
  Array.from(proseOf(page).matchAll(/]\((?!https?:)([^)\s]+)\)/g), ([, link]) => link);

const anchorsOf = (page) =>
  Array.from(proseOf(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function leadsSomewhere(page, link) {
  const [file, anchor] = link.split('#');
  const target = file ? path.join(path.dirname(page), file) : page;
  return (
    existsSync(path.join(repository, target)) && (!anchor || anchorsOf(target).includes(anchor))
  );
}

test('the page of tools is what `npm run docs` generates', async () => {
  expect(readText(toolsPage)).toBe(await renderToolsPage());
});

test('every link leads to a file and a heading', () => {
  const broken = pages.flatMap((page) =>
    linksOf(page)
      .filter((link) => !leadsSomewhere(page, link))
      .map((link) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test('the README links to every page', () => {
  expect([...linksOf('README.md'), 'README.md']).toEqual(expect.arrayContaining(pages));
});
