import { mkdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { rollBack } from '../../../main/core/files/batches/roll-back.ts';
import { createWorld } from '../../support/world.ts';

test('a rollback that was cut off before it gave a folder its mode is finished by the next', async () => {
  const { project: root } = createWorld();
  const folder = path.join(root, 'deleted');
  mkdirSync(folder, 0o700);
  const { batch } = await rollBack({
    batch: { ref: 'ref', facts: { root } },
    changes: [{ path: folder, before: { kind: 'folder', mode: 0o755 }, after: { kind: 'absent' } }],
    failure: { error: 'Cut off.', code: 'host_ended' },
  });
  expect([batch.status, statSync(folder).mode & 0o777]).toEqual(['rolled_back', 0o755]);
});
