import type { MenuItemConstructorOptions } from 'electron';
import type { Control } from '../contract/control/control.ts';
import { visibleText } from '../contract/wording.ts';
import { toFailure } from '../platform/errors.ts';
import { clipAround } from '../platform/strings.ts';
import { showProblem } from './dialogs.ts';

const maxLabelChars = 64;
const wrappedLine = /.{1,63}(?:[ /]|$)|.{1,64}/gs;

/** An item whose label can recur for another thing needs an `id`, or the menu is not rebuilt. */
export type MenuItem = MenuItemConstructorOptions;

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

/** Lines that must be read whole, wrapped to the menu's width. */
export function notes(lines: string[]): MenuItem[] {
  return lines.flatMap((line) => visibleText(line).match(wrappedLine) ?? []).map((it) => note(it));
}

/** The first few items, and one that opens the window for the rest. */
export function limited(items: MenuItem[], max: number, control: Control): MenuItem[] {
  if (items.length <= max) return items;
  const more = `${items.length - max} more in the window…`;
  return [...items.slice(0, max), action(more, () => control('show', {}))];
}

/** A lone `&` marks a shortcut letter, and would vanish from a folder's name. */
function label(text: string): string {
  return clipAround(visibleText(text), 0, maxLabelChars).replaceAll('&', '&&');
}
