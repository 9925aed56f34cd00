import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { sha256, snapshot } from '../../support/files.ts';
import { read, replace, undo, write } from '../../support/steps.ts';
import { approvedProject, writeFiles } from '../../support/world.ts';

const names = fc.constantFrom('a', 'b', 'd', 'a/x', 'd/x', 'd/e', 'd/e/y');
const contents = fc.constantFrom('', 'one', 'one\r\ntwo', '\uFEFFone é');
const intent = fc.record({
  op: fc.constantFrom('write', 'replace', 'copy', 'move', 'delete', 'mkdir'),
  name: names,
  to: names,
  content: contents,
});
const folder = Symbol('folder');

/** A model of the tree. Returns the step for an intent, and whether that step should succeed. */
function perform(tree, { op, name, to, content }) {
  const isFile = (each) => typeof tree.get(each) === 'string';
  const hashOf = (each) => (isFile(each) ? sha256(tree.get(each)) : undefined);
  const parentsOf = (each) =>
    each
      .split('/')
      .slice(0, -1)
      .map((_, depth, parts) => parts.slice(0, depth + 1).join('/'));
  const put = (each, value) => {
    if (parentsOf(each).some(isFile) || (tree.has(each) && isFile(each) === (value === folder)))
      return false;
    for (const parent of parentsOf(each)) tree.set(parent, folder);
    return Boolean(tree.set(each, value));
  };
  const current = tree.get(name);
  if (op === 'mkdir') return [{ op, path: name }, put(name, folder)];
  if (op === 'write') {
    const keepsMark = isFile(name) && current.startsWith('\uFEFF') && !content.startsWith('\uFEFF');
    const isCrlf = isFile(name) && current.includes('\r\n') && !content.includes('\r\n');
    const text = isCrlf ? content.replaceAll('\n', '\r\n') : content;
    return [
      write(name, content, { expected_sha256: hashOf(name) }),
      put(name, keepsMark ? `\uFEFF${text}` : text),
    ];
  }
  if (op === 'replace')
    return [
      replace(name, 'one', '1'),
      isFile(name) && current.includes('one') && put(name, current.replace('one', '1')),
    ];
  if (op === 'delete') {
    const isEmpty = !tree.keys().some((each) => each.startsWith(`${name}/`));
    return [{ op, path: name, expected_sha256: hashOf(name) }, isEmpty && tree.delete(name)];
  }
  const within = (top) => [...tree].filter(([each]) => `${each}/`.startsWith(`${top}/`));
  const target = isFile(name) && tree.get(to) === folder ? `${to}/${path.basename(name)}` : to;
  const step = { op, path: name, to, expected_sha256: hashOf(target) };
  const moving = within(name);
  const isBlocked =
    `${target}/`.startsWith(`${name}/`) || (current === folder && within(to).length > 1);
  const succeeds =
    current !== undefined &&
    !isBlocked &&
    moving.every(([each, value]) => put(target + each.slice(name.length), value));
  if (succeeds && op === 'move') for (const [each] of moving) tree.delete(each);
  return [step, succeeds];
}

const contentOf = (root) =>
  Object.fromEntries(
    Object.entries(snapshot(root)).map(([name, entry]) => [name, entry.split(' ')[1]]),
  );

test('any batch applies wholly or not at all, and undo restores every byte and mode', async () => {
  const { agent, project } = await approvedProject();
  const outcomes = [];
  const property = fc.property(
    fc.array(intent, { minLength: 1, maxLength: 25, size: 'max' }),
    fc.nat(3),
    async (intents, leniency) => {
      const root = path.join(project, `run${outcomes.length}`);
      const start = { a: 'one', b: 'one\r\ntwo', 'd/x': '\uFEFFone é' };
      writeFiles(root, { ...start, b: { content: start.b, mode: 0o751 } });
      const [before, original] = [snapshot(root), contentOf(root)];
      const tree = new Map([...Object.entries(start), ['d', folder]]);
      // Most runs keep only the steps that should succeed, or hardly any batch would.
      const planned = intents
        .map((each) => perform(tree, each))
        .filter(([, succeeds]) => succeeds || leniency === 0);
      fc.pre(planned.length > 0);
      const failing = planned.filter(([, succeeds]) => !succeeds).length;

      const receipt = await agent.change(
        planned.map(([step]) => step),
        { root },
      );
      outcomes.push(receipt.status);
      expect(receipt).toMatchObject({
        status: failing ? 'preflight_failed' : 'completed',
        failed: failing,
      });
      const modelled = [...tree].map(([name, value]) => [
        name,
        value === folder ? 'other' : sha256(value),
      ]);
      const applied = contentOf(root);
      const undone = failing ? undefined : await agent.change([undo(receipt)], { root });
      expect(applied).toEqual(failing ? original : Object.fromEntries(modelled));
      expect(undone?.error).toBeUndefined();
      expect(snapshot(root)).toEqual(before);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 200 });
  expect(new Set(outcomes)).toEqual(new Set(['completed', 'preflight_failed']));
});

test('no path leaves its root', async () => {
  const { agent, project, world } = await approvedProject({ 'in/file': 'inside' });
  const outside = path.join(world.folder, 'project-outside');
  writeFiles(outside, { file: 'OUTSIDE' });
  mkdirSync(path.join(outside, 'in'));
  const links = {
    out: outside,
    up: '..',
    none: path.join(outside, 'new'),
    'in/back': '../out',
    leak: path.join(outside, 'file'),
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, path.join(project, name));
  const before = snapshot(outside);

  const part = fc.constantFrom(
    '..',
    '.',
    '',
    'in',
    'file',
    'new',
    'out',
    'up',
    'none',
    'back',
    'leak',
    'project-outside',
    outside,
    '..\\',
    '%2e%2e',
    '~',
  );
  const anyPath = fc.array(part, { minLength: 1, maxLength: 4 }).map((parts) => parts.join('/'));
  const property = fc.property(
    anyPath,
    fc.option(anyPath, { nil: undefined, freq: 2 }),
    async (name, root) => {
      const expected = { expected_sha256: sha256('OUTSIDE') };
      const steps = [
        read(name),
        { op: 'grep', pattern: 'side', glob: name },
        write(name, 'x'),
        write(name, 'x', expected),
        { op: 'mkdir', path: name },
        { op: 'copy', path: name, to: 'copied' },
        { op: 'delete', path: name, ...expected },
      ];
      for (const step of steps) {
        const receipt = await agent.change([step], { root });
        expect(JSON.stringify(receipt)).not.toMatch(new RegExp(`OUTSIDE|${sha256('OUTSIDE')}`));
        if (receipt.status === 'completed') await agent.change([undo(receipt)], { root });
      }
      expect(snapshot(outside)).toEqual(before);
      expect(readdirSync(world.folder).toSorted()).toEqual([
        'home',
        'project',
        'project-outside',
        'state',
      ]);
    },
  );
  await fc.assert(property, { seed: 11, numRuns: 200 });
});
