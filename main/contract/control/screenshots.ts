import { method, text } from './method.ts';

export interface ScreenshotAccess {
  client: string;
  state: 'granted' | 'refused';
}

export const screenshotMethods = {
  listScreenshotAccess: method({})<ScreenshotAccess[]>(),
  /** Forgets a grant or a refusal, so that the client may ask again. */
  revokeScreenshots: method({ client: text })(),
};
