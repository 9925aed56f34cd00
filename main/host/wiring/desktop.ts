import type { ViewName } from '../../contract/control/host.ts';
import type { Capture } from '../../core/screenshots/capture.ts';
import type { LoginItem } from '../../core/setup/start-at-login.ts';
import type { OpenPreferenceFile } from '../../core/store/preferences.ts';

/** What only the desktop app can give the host. */
export interface Desktop {
  loginItem: LoginItem;
  openPreferenceFile: OpenPreferenceFile;
  capture: Capture;
  openBrowser: (url: string) => Promise<void>;
  show(view?: ViewName): void;
}
