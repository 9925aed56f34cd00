import path from 'node:path';
import type { Root } from '../../contract/access.ts';
import type { ControlInput } from '../../contract/control/control.ts';
import { Failure } from '../../platform/errors.ts';
import { isFolder, isInside, realPathOf } from '../../platform/paths.ts';
import type { RootStore } from './root-store.ts';

/** Makes a folder a root, or changes one. Those who reached it before still do. */
export function approveFolder(
  roots: RootStore,
  stateFolder: string,
  approval: ControlInput<'addRoot'>,
): Root {
  const folder = realPathOf(approval.path);
  if (!isFolder(folder)) throw new Failure('not_found', `${approval.path} is not a folder.`);
  if (isInside(stateFolder, folder)) {
    throw new Failure('protected', "Deckhand's state folder cannot be a root.");
  }
  const earlier = roots.find(folder);
  const scopes = new Set(earlier?.scopes);
  const { scope, level, shared = earlier?.shared ?? false } = approval;
  if (scope) scopes.add(path.isAbsolute(scope) ? realPathOf(scope) : scope);
  const root = { path: folder, level, shared, scopes: [...scopes] };
  roots.save(root);
  return root;
}
