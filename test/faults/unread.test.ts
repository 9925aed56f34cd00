import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { rawBridge } from '../support/raw-bridge.ts';
import { read } from '../support/steps.ts';
import { createWorld, writeFiles } from '../support/world.ts';
import { bridgeConnection, directConnection, toolCall } from './rig/direct-connection.ts';
import { startHost } from './rig/probed-host.ts';
import { inMebibytes, range, report, sized } from './rig/run.ts';

const calls = sized(300, 1000);
const largeRead = { steps: [read('large', { max_chars: 200_000 })], max_bytes: 262_144 };

const lines = {
  'the socket': directConnection,
  'a bridge': bridgeConnection,
};

test.for(Object.keys(lines))(
  'a client that stops reading %s does not make the host grow',
  async (way) => {
    const world = createWorld();
    writeFiles(world.project, { large: 'x'.repeat(200_000) });
    await world.approve(world.project);
    const host = await startHost(world);
    const [line, other] = [await lines[way](world), await directConnection(world)];
    await line.batch(largeRead);
    const before = await host.memory();

    line.output.pause();
    const requests = range(calls).map((id) => JSON.stringify(toolCall(id, 'ops_batch', largeRead)));
    line.input.write(`${requests.join('\n')}\n`);
    let growth = 0;
    for (let left = sized(10, 50); left > 0; left -= 1) {
      expect((await other.batch(largeRead)).status).toBe('completed');
      await delay(100);
      growth = Math.max(growth, (await host.memory()).live - before.live);
    }
    expect(inMebibytes(growth)).toBeLessThan(16);

    const sizes = range(calls).map(
      async (id) => (await line.replyTo(id)).result.content[0].text.length,
    );
    line.output.resume();
    expect(Math.min(...(await Promise.all(sizes)))).toBeGreaterThan(200_000);
    report(`A client stops reading ${way}`, {
      'replies of 200 kB': calls,
      'host grew, MiB': inMebibytes(growth),
    });
  },
);

test('a bridge stops taking bad lines from a client that does not read the errors', async () => {
  const { stdin, stdout } = rawBridge(createWorld()).child;
  stdout.pause();
  const written = new Promise((resolve) =>
    stdin.write('not json\n'.repeat(100_000), () => resolve('taken')),
  );
  expect(await Promise.race([written, delay(1500, 'held')])).toBe('held');
  stdout.resume();
  expect(await written).toBe('taken');
});
