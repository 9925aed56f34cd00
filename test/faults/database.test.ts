import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readText } from '../support/files.ts';
import { read, replace, undo } from '../support/steps.ts';
import { approvedProject, writeFiles } from '../support/world.ts';
import { directConnection } from './rig/direct-connection.ts';
import { startHost } from './rig/probed-host.ts';
import { dice, range, report, sized, tally } from './rig/run.ts';

const pageBytes = 4096;

/** The first page is spared where its version number would only read as a newer Deckhand's. */
const damages = {
  'a page of noise': (bytes, { below }) => {
    const start = pageBytes * (1 + below(bytes.length / pageBytes - 1));
    return bytes.fill(Buffer.from(range(61).map(() => below(256))), start, start + pageBytes);
  },
  'a lost page': (bytes, { below }) => {
    const start = pageBytes * below(bytes.length / pageBytes);
    return bytes.fill(0, start, start + pageBytes);
  },
  'cut short': (bytes, { below }) => bytes.subarray(0, 100 + below(bytes.length - pageBytes)),
  'a garbled level': (bytes) => swapText(bytes, 'projectwrite', 'projectwrjte'),
  'a garbled path': (bytes) => swapText(bytes, 'projectwrite', 'projecuwrite'),
  'a garbled grantee': (bytes) => swapText(bytes, 'projectown', 'projectowx'),
};

function swapText(bytes, from, to) {
  expect(bytes.includes(from)).toBe(true);
  return Buffer.from(bytes.toString('latin1').replaceAll(from, to), 'latin1');
}

test.for(['before the host starts', 'while the host runs'])(
  'a database damaged %s',
  async (when) => {
    const { world, agent, project } = await approvedProject({ a: 'x', b: 'x' });
    const unapproved = world.makeProject('projecu', { a: 'x' });
    const both = [replace('a', 'x', '+x'), replace('b', 'x', '+x')];
    const earlier = await agent.change(both);
    await agent.close();
    await world.cli('stop');
    const [file, sound] = [path.join(world.state, 'deckhand.db'), `${world.state}-sound`];
    cpSync(world.state, sound, { recursive: true });
    const random = dice(when);
    const { counts, count } = tally();
    const isLive = when === 'while the host runs';

    async function exercise() {
      const [line, outsider] = [
        await directConnection(world),
        await directConnection(world, { cwd: unapproved }),
      ];
      expect((await outsider.batch({ steps: [read('a')] })).error).toBeDefined();
      const codes = [];
      for (const steps of [[undo(earlier)], both, [read('a')]]) {
        const was = readText(project, 'a');
        const { error, code } = await line.batch({ steps, idempotency_key: crypto.randomUUID() });
        expect(readText(project, 'a')).toBe(readText(project, 'b'));
        if (!error) continue;
        expect(readText(project, 'a')).toBe(was);
        expect(error).toMatch(/database (is|was) damaged|No changes are kept/);
        codes.push(code);
      }
      return codes;
    }

    for (const round of range(sized(4, 30))) {
      const damage = Object.values(damages)[round % 6];
      const spoil = () => writeFileSync(file, damage(readFileSync(file), random));
      rmSync(world.state, { recursive: true });
      cpSync(sound, world.state, { recursive: true });
      writeFiles(project, { a: '+x', b: '+x' });
      if (!isLive) spoil();
      let host = await startHost(world);
      if (isLive) {
        spoil();
        if ((await exercise()).includes('store_damaged')) count('reported by the running host');
        await host.kill();
        writeFiles(project, { a: '+x', b: '+x' });
        host = await startHost(world);
      }
      expect(host.isServing, host.log()).toBe(true);
      const { code, error } = await (await directConnection(world)).batch({ steps: [read('a')] });
      expect(error ?? 'none').toMatch(/^none$|database was damaged.*kept in/s);
      if (code || !isLive) await exercise();
      count(code ? 'set aside at the next start' : 'harmless');
      await host.kill();
    }
    expect(counts['set aside at the next start']).toBeGreaterThanOrEqual(3);
    report(`Database damaged ${when}`, counts);
  },
);
