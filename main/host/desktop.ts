import type { OpenPreferenceFile } from '../core/store/preferences.ts';

/** What only the desktop app can give the host. */
export interface Desktop {
  openPreferenceFile: OpenPreferenceFile;
  show(): void;
}
