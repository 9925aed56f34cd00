import { writeFile } from 'node:fs/promises';
import { renderToolsPage, toolsPage } from '../docs/tools-page.ts';
import { build } from './build.ts';

export async function docs(): Promise<void> {
  await build();
  await writeFile(toolsPage, await renderToolsPage());
}
