import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { repository } from '../locations.ts';

const TRAY_STATES = ['idle', 'busy', 'attention', 'paused'];
const TRAY_SIZES = { '': 22, '@2x': 44 };
const TRAY_STYLES = {
  // White on a coloured tile reads on light and dark panels alike.
  '': 'svg { color: #fff }',
  // macOS tints a template image itself, from its alpha channel.
  Template: 'svg { color: #000 } .tile { display: none }',
};

/** Renders the PNG icons from resources/source. They are committed, so run this after a change. */
export async function icons(): Promise<void> {
  await render('icon', 'icon.png', 1024);
  for (const state of TRAY_STATES) {
    for (const [variant, style] of Object.entries(TRAY_STYLES)) {
      for (const [density, size] of Object.entries(TRAY_SIZES)) {
        await render(state, `tray/${state}${variant}${density}.png`, size, style);
      }
    }
  }
}

async function render(source: string, output: string, size: number, style = ''): Promise<void> {
  // Loaded late, so that no other task depends on its native code.
  const { Resvg } = await import('@resvg/resvg-js');
  // The anchor is drawn once, and every icon refers to it as #anchor.
  const anchor = (await readSource('anchor')).replaceAll(/<\/?svg[^>]*>/g, '');
  const shared = `<style>${style}</style><defs><g id="anchor">${anchor}</g></defs>`;
  const svg = (await readSource(source)).replace('</svg>', `${shared}</svg>`);
  const image = new Resvg(svg, { fitTo: { mode: 'width', value: size } }).render();
  await writeFile(join(repository, 'resources', output), image.asPng());
}

function readSource(name: string): Promise<string> {
  return readFile(join(repository, 'resources/source', `${name}.svg`), 'utf8');
}
