import Store from 'electron-store';
import type { OpenPreferenceFile } from '../core/store/preferences.ts';

export const openPreferenceFile: OpenPreferenceFile = (name, options) =>
  new Store({ ...options, name });
