import { z } from 'zod';
import { controlMethods, type Topic } from './control.ts';
import { method, text } from './method.ts';

/** Methods that need Electron, which the sandboxed page cannot reach. */
export const desktopMethods = {
  pickFolder: method({ title: text })<string | undefined>(),
  /** Opens `http://localhost:PORT` in the browser. */
  openPort: method({ port: z.int().min(1).max(65_535) })(),
  copyText: method({ text: z.string() })(),
};

export const windowMethods = { ...controlMethods, ...desktopMethods };
export type WindowMethods = typeof windowMethods;

/** An error would lose its code on the way, so a failure travels as data. */
export interface ControlResult {
  output?: unknown;
  failure?: { code: string; message: string };
}

/** What the preload script gives the page, as `window.deckhand`. */
export interface WindowBridge {
  call(name: string, input: unknown): Promise<ControlResult>;
  onChange(listener: (topics: Topic[]) => void): void;
}
