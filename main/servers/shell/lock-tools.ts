import { z } from 'zod';
import type { LockRequest } from '../../core/access/lock.ts';
import { displayPath, isInside } from '../../platform/paths.ts';
import { globField } from '../fields.ts';
import { defineTool, jsonResult, undoable, type Tool } from '../tool.ts';
import { authorizeAnyRoot } from './authorize.ts';
import { waitField } from './shell-fields.ts';
import type { ShellServices } from './shell-services.ts';

const nameField = z.string().regex(/^[\w.-]{1,64}$/, 'must be 1 to 64 of A-Z a-z 0-9 _ . -');

export function lockTools(services: ShellServices): Tool[] {
  const { access, locks } = services;
  const acquire = defineTool({
    name: 'lock_acquire',
    title: 'Take a lock',
    description:
      "Take a named lock among agents. paths (project globs) also blocks others' file edits there.",
    annotations: undoable,
    input: z.strictObject({
      name: nameField,
      wait_ms: waitField.default(0),
      note: z.string().max(500).optional(),
      paths: z.array(globField).max(64).optional(),
    }),
    async access({ name, paths = [] }, call): Promise<LockRequest['binding']> {
      const purpose = `take the lock ${name}`;
      if (paths.length === 0) {
        await authorizeAnyRoot(services, purpose, call);
        return undefined;
      }
      const { caller, signal } = call;
      // A connection that was launched on a part of its project can bind only that part.
      const folder =
        caller.project && access.hasLevel(caller, caller.project, 'read')
          ? caller.project
          : undefined;
      const { root } = await access.authorize(caller, { level: 'write', folder, purpose }, signal);
      return {
        folder: root,
        paths: paths.map((each) => (isInside(root, each) ? `./${displayPath(root, each)}` : each)),
      };
    },
    async run({ name, wait_ms: waitMs, note = null }, binding, { caller, signal }) {
      const lock = await locks.acquire({ name, note, binding, holder: caller }, waitMs, signal);
      return jsonResult({
        name,
        token: lock.token,
        acquired_at: new Date(lock.acquiredAt).toISOString(),
      });
    },
  });

  const release = defineTool({
    name: 'lock_release',
    title: 'Release a lock',
    description: 'Release a lock.',
    annotations: undoable,
    input: z.strictObject({ name: nameField, token: z.string().min(1).max(64) }),
    // The token is all the right that it takes.
    access: async () => undefined,
    run({ name, token }) {
      locks.release(name, token);
      return jsonResult({ name, released: true });
    },
  });
  return [acquire, release];
}
