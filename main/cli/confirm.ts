import { createInterface } from 'node:readline/promises';
import type { Preview } from '../contract/control/access.ts';
import type { Control } from '../contract/control/control.ts';
import { visibleText } from '../contract/wording.ts';
import { print } from './print.ts';
import { useControl } from './use-control.ts';
import { userInput } from './user-input.ts';

/** Asks on the terminal. The caller checks that there is one. */
export async function askYesOrNo(question: string): Promise<boolean> {
  using terminal = createInterface({ input: userInput(), output: process.stdout });
  return /^y(es)?$/i.test((await terminal.question(`${question} [y/N] `)).trim());
}

/**
 * Makes a change and says what it did. Warnings come first, and at a terminal they need a yes. No
 * control connection stays open meanwhile: with no host, it would hold the state folder's lock.
 */
export async function applyConfirmed(
  preview: (control: Control) => Promise<Preview>,
  apply: (control: Control) => Promise<void>,
  yes = false,
): Promise<void> {
  const isConfirmed = yes || !userInput().isTTY;
  const { effects, isApplied } = await useControl(async (control) => {
    const previewed = await preview(control);
    for (const warning of previewed.warnings) print(`Warning: ${warning}`);
    const canApply = isConfirmed || previewed.warnings.length === 0;
    if (canApply) await apply(control);
    return { ...previewed, isApplied: canApply };
  });
  if (!isApplied) {
    if (!(await askYesOrNo('Go on?'))) throw new Error('Nothing was changed.');
    await useControl(apply);
  }
  for (const effect of effects) print(effect);
}

/** Throws unless the user has agreed, by `--yes` or at a terminal. */
export async function requireYes(question: string, yes: boolean | undefined): Promise<void> {
  if (yes) return;
  if (!userInput().isTTY)
    throw new Error('Nothing was changed: there is no terminal to ask on. Add --yes.');
  if (!(await askYesOrNo(visibleText(question)))) throw new Error('Nothing was changed.');
}
