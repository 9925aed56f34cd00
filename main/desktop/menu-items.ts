import type { MenuItemConstructorOptions } from 'electron';
import { visibleText } from '../contract/visible-text.ts';
import { toFailure } from '../platform/errors.ts';
import { showProblem } from './dialogs.ts';

export type MenuItem = MenuItemConstructorOptions;

/** One feature's part of the menu. An item whose label can recur for another thing needs an `id`. */
export interface MenuSection {
  /** What waits for the person. */
  requests: MenuItem[];
  items: MenuItem[];
}

export const separator: MenuItem = { type: 'separator' };

export function action(text: string, act: () => Promise<unknown>, extra?: MenuItem): MenuItem {
  const click = (): void => {
    act().catch((error: unknown) => showProblem('That did not work', toFailure(error).message));
  };
  return { label: label(text), click, ...extra };
}

export function submenu(text: string, items: MenuItem[]): MenuItem {
  return { label: label(text), submenu: items };
}

export function note(text: string): MenuItem {
  return { label: label(text), enabled: false };
}

/** A lone `&` marks a shortcut letter, and would vanish from a folder's name. */
function label(text: string): string {
  return visibleText(text).replaceAll('&', '&&');
}
