export interface Picture {
  png: Buffer;
  width: number;
  height: number;
  /** The whole title of the window that was found. */
  title: string | null;
  /** A JPEG at a size that suits a model. */
  preview: Buffer;
}

/** Captures the first window whose title has this text, or without one every display. */
export type Capture = (windowTitle: string | undefined, signal: AbortSignal) => Promise<Picture>;
