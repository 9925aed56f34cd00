import type { Control } from '../contract/control.ts';
import type { MenuSection } from './menu-items.ts';

export async function trustMenu(_control: Control): Promise<MenuSection> {
  return { requests: [], items: [] };
}
