import { expect, test } from 'vitest';
import { findMembers } from '../../../../main/core/exec/process/process-tree.ts';

const root = { pid: 9_000_010, startedAt: 100_000 };
const tree = { mark: 'host.1', root, exitedAt: 200_000 };
const row = (name, pid, facts) => ({
  name,
  pid: 9_000_000 + pid,
  parent: 1,
  startedAt: 150_000,
  ...facts,
});
const membersOf = (trees, table) =>
  findMembers(trees, table)
    .map(({ name }) => name)
    .toSorted();

test('a tree is its marked processes, its session and their descendants', () => {
  const table = [
    row('orphan', 11, { session: root.pid }),
    row('daemon', 12, { session: 9_000_012, mark: 'host.1' }),
    row('in its session', 13, { session: 9_000_012 }),
    row('its child', 14, { parent: 9_000_012, session: 9_000_014 }),
    row('sibling tree', 15, { mark: 'host.11' }),
  ];
  expect(membersOf([tree], table)).toEqual(['daemon', 'in its session', 'its child', 'orphan']);
  expect(membersOf([{ mark: 'host' }], table)).toContain('sibling tree');
});

test("a recycled pid, its session and its children are not the tree's", () => {
  const later = { startedAt: 900_000, session: root.pid };
  const table = [row('recycled', 10, later), row('child', 11, { ...later, parent: root.pid })];
  expect(membersOf([tree], table)).toEqual([]);
});

test("a marked process does not draw in another program's session, or a dead parent's children", () => {
  const table = [
    row('editor', 20, { session: 9_000_020 }),
    row('marked', 21, { session: 9_000_020, mark: 'host.1' }),
    row('older', 22, { parent: 9_000_021, startedAt: 5000 }),
  ];
  expect(membersOf([tree], table)).toEqual(['marked']);
});
