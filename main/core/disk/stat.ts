import { lstatSync, type Stats } from 'node:fs';
import { isMissing } from '../../platform/errors.ts';

export function statOf(filePath: string): Stats | undefined {
  try {
    return lstatSync(filePath, { throwIfNoEntry: false });
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}
