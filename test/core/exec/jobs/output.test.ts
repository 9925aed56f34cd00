import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { afterChange, cursorAt, positionOf } from '../../../../main/core/exec/jobs/cursors.ts';
import { LogReader } from '../../../../main/core/exec/process/log-reader.ts';
import { RotatingLog } from '../../../../main/core/exec/process/rotating-log.ts';
import { fromWholeCharacter, toWholeCharacter } from '../../../../main/platform/utf8.ts';

const seeded = { seed: 3, numRuns: 200 };

test('a rotating log always holds its newest bytes at their positions', async () => {
  await using folder = await mkdtempDisposable(path.join(tmpdir(), 'deckhand-'));
  let runs = 0;
  const property = fc.property(fc.array(fc.uint8Array({ maxLength: 40 })), (chunks) => {
    const log = new RotatingLog(path.join(folder.path, String((runs += 1)), 'a.log'), 16);
    for (const chunk of chunks) log.append(Buffer.from(chunk));
    log.close();
    const all = Buffer.concat(chunks);
    const reader = new LogReader(log.file, 16);
    expect(reader.end).toBe(all.length);
    expect(reader.start).toBeLessThanOrEqual(Math.max(0, all.length - 16));
    expect(reader.read(reader.start, reader.end)).toEqual(all.subarray(reader.start));
  });
  await fc.assert(property, seeded);
});

test('a log that cannot be written says so, and throws nothing', () => {
  const log = new RotatingLog(path.join(import.meta.filename, 'a.log'));
  log.append(Buffer.from('a'));
  expect(log.problem).toMatch(/Output was lost/);
});

test('whatever is redrawn, a cursor skips only text that its reader has seen', async () => {
  const screens = fc.array(fc.string({ unit: fc.constantFrom('a', 'b', '\n'), maxLength: 6 }), {
    minLength: 1,
  });
  const property = fc.property(screens, (texts) => {
    let [stretches, shown] = [[[0, 0]], ''];
    const readers = texts.map((text) => {
      stretches = afterChange(stretches, 0, Buffer.from(shown), Buffer.from(text));
      shown = text;
      return { seen: text, cursor: cursorAt(stretches, text.length) };
    });
    for (const { seen, cursor } of readers) {
      const position = positionOf(stretches, cursor);
      expect(position).toBeLessThanOrEqual(Math.min(seen.length, shown.length));
      expect(shown.slice(0, position)).toBe(seen.slice(0, position));
    }
    expect(positionOf(stretches, readers.at(-1).cursor)).toBe(shown.length);
  });
  await fc.assert(property, seeded);
});

test('a cut anywhere loses at most the one character that it splits', async () => {
  const property = fc.property(fc.string({ unit: 'binary' }), fc.nat(), (text, draw) => {
    const bytes = Buffer.from(text);
    const at = draw % (bytes.length + 1);
    const [head, tail] = [
      toWholeCharacter(bytes.subarray(0, at)),
      fromWholeCharacter(bytes.subarray(at)),
    ].map(String);
    expect([text.startsWith(head), text.endsWith(tail)]).toEqual([true, true]);
    expect([...text].length - [...head, ...tail].length).toBeLessThanOrEqual(1);
  });
  await fc.assert(property, seeded);
});
