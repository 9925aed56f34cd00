import { Failure } from '../../platform/errors.ts';
import { statOf } from '../disk/stat.ts';
import { openConfigText, readConfigFile, replaceConfigFile } from '../text/config-file.ts';

/** Goes into a comment of every file that Deckhand leaves outside its state folder. */
export const signature = 'Written by Deckhand. Its Settings view removes this file.';

const maxOwnBytes = 64 * 1024;

/** A file in a folder that others use too. It is replaced or removed only if Deckhand wrote it. */
export class OwnFile {
  readonly filePath: string;

  constructor(filePath: string) {
    this.filePath = filePath;
  }

  get inTheWay(): string {
    return `${this.filePath} was not written by Deckhand, so it is left alone. Move it away first.`;
  }

  async read(): Promise<{ owner: 'nobody' | 'deckhand' | 'other'; text: string }> {
    const stats = statOf(this.filePath);
    if (!stats) return { owner: 'nobody', text: '' };
    if (!stats.isFile() || stats.size > maxOwnBytes) return { owner: 'other', text: '' };
    const { text } = openConfigText(await readConfigFile(this.filePath));
    return { owner: text.includes(signature) ? 'deckhand' : 'other', text };
  }

  /** With no text, removes the file. */
  async write(text: string | undefined, mode: number): Promise<void> {
    const { owner } = await this.read();
    if (owner === 'other') throw new Failure('exists', this.inTheWay);
    if (owner === 'nobody' && text === undefined) return;
    const bytes = text === undefined ? undefined : Buffer.from(text);
    await replaceConfigFile(await readConfigFile(this.filePath), bytes, mode);
  }
}
