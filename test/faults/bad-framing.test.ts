import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { connectToHost } from '../../main/ipc/connect.ts';
import { readText } from '../support/files.ts';
import { initialize } from '../support/raw-bridge.ts';
import { read } from '../support/steps.ts';
import { createWorld, writeFiles } from '../support/world.ts';
import { mangle, oddNonText, oddValue } from './rig/bad-values.ts';
import { bridgeConnection, directConnection, toolCall } from './rig/direct-connection.ts';
import { startHost } from './rig/probed-host.ts';
import { dice, range, report, sized } from './rig/run.ts';
import { answered, slip, watchHost } from './rig/watchful.ts';

const methods =
  `initialize ping tools/list tools/call prompts/list prompts/get resources/list resources/read resources/subscribe completion/complete logging/setLevel tasks/get tasks/cancel __proto__ nothing`.split(
    ' ',
  );
const notices = ['cancelled', 'initialized', 'progress', 'roots/list_changed'].map(
  (name) => `notifications/${name}`,
);
const fields = 'name arguments _meta uri cursor ref level requestId taskId capabilities'.split(' ');

async function servedWorld() {
  const world = createWorld();
  writeFiles(world.project, { a: 'x' });
  await world.approve(world.project, 'read');
  const host = await startHost(world);
  return { world, host, finish: await watchHost(world, host) };
}

const lines = {
  'the socket': (world) => directConnection(world, { servers: ['ops', 'project'] }),
  'a bridge': bridgeConnection,
};

test.for(Object.keys(lines))(
  'bad lines on %s get errors, and the connection lives on',
  async (way) => {
    const { world, finish } = await servedWorld();
    const line = await lines[way](world);
    const random = dice(way);
    const { below, pick } = random;
    const params = () =>
      Object.fromEntries(range(below(4)).map(() => [pick(fields), oddValue(random)]));
    const good = (id) => JSON.stringify(toolCall(id, 'ops_batch', { steps: [read('a')] }));
    const send = (text) => void (line.input.write(text), line.input.write('\n'));
    const sendJson = (message) => send(JSON.stringify({ jsonrpc: '2.0', ...message }));

    const kinds = [
      (id) => line.ask({ jsonrpc: '2.0', id, method: pick(methods), params: params() }),
      (id) => line.ask({ jsonrpc: '2.0', id, method: pick(methods), params: oddValue(random) }),
      (id) => line.ask({ ...toolCall(id), params: { name: 'ops_batch', ...params() } }),
      (id) => line.ask({ ...initialize, id, params: { ...initialize.params, ...params() } }),
      () => sendJson({ method: pick(notices), params: params() }),
      () =>
        sendJson({
          id: oddNonText(random),
          [pick(['result', 'error', 'method'])]: oddValue(random),
        }),
      () => send(mangle(good('mangled'), random)),
      () => send(Buffer.from(range(below(200)).map(() => below(256)))),
      (id) => {
        const text = `${good(id)}\r\n`;
        for (const character of text) line.input.write(character);
        return line.replyTo(id);
      },
    ];
    const heavy = [
      `"${'z'.repeat(12 * 2 ** 20)}"`,
      '['.repeat(sized(2e5, 2e6)) + ']'.repeat(sized(2e5, 2e6)),
      `${'{"a":'.repeat(1e5)}1${'}'.repeat(1e5)}`,
    ];
    for (const steps of heavy) {
      const text = JSON.stringify(toolCall('heavy', 'ops_batch', { steps: 0 })).replace(
        ':0}',
        `:${steps}}`,
      );
      expect(
        (await answered(line.ask({ id: 'heavy' }, text), text)).result.content[0].text,
      ).toContain('too_large');
    }
    for (const method of methods) {
      const given = { uri: { toString: 1 }, name: { toString: 1 }, ref: { name: { toString: 1 } } };
      const reply = await answered(
        line.ask({ jsonrpc: '2.0', id: method, method, params: given }),
        method,
      );
      expect(JSON.stringify(reply)).not.toMatch(slip);
    }
    const rounds = sized(300, 10_000);
    for (const id of range(rounds)) {
      const kind = pick(kinds);
      const reply = await answered(kind(id) ?? 'none is owed', `${id}: ${String(kind)}`);
      expect(JSON.stringify(reply)).not.toMatch(slip);
      await answered(line.ping(), `a ping after ${id}: ${String(kind)}`);
    }
    expect(JSON.stringify(line.unasked)).not.toMatch(slip);
    expect((await line.batch({ steps: [read('a')] })).status).toBe('completed');
    report(`Bad lines on ${way}`, { lines: rounds + heavy.length, ...(await finish()) });
  },
);

test('a bad token, preamble or control request harms no more than its own connection', async () => {
  const { world, host, finish } = await servedWorld();
  const { address, clientToken } = JSON.parse(readText(world.state, 'host.json'));
  const random = dice('greetings');
  const handles = host.handles();
  const preambleFields = [
    'kind',
    'version',
    'id',
    'pid',
    'cwd',
    'environment',
    'project',
    'roots',
    'servers',
  ];

  const kinds = [
    async () => {
      const socket = connect(address)
        .on('error', () => {})
        .resume();
      socket.end(mangle(`${clientToken}\n{"kind":"control"}\n`, random));
      await new Promise((resolve) => socket.once('close', resolve));
    },
    async () => {
      const line = await directConnection(world, {
        [random.pick(preambleFields)]: oddValue(random),
      });
      await line.batch({ steps: [read('a')] });
      line.input.destroy();
    },
    async () => {
      const { socket } = await connectToHost(world.state, { kind: 'control' });
      const method = random.pick([
        'status',
        'listRoots',
        'describeProject',
        'toString',
        '__proto__',
      ]);
      socket.write(`${JSON.stringify({ id: 1, method, input: oddValue(random) })}\n`);
      expect(String(await once(socket, 'data'))).not.toMatch(slip);
      socket.destroy();
    },
  ];
  const rounds = sized(100, 3000);
  for (const round of range(rounds))
    await answered(
      random
        .pick(kinds)()
        .then(() => true),
      `greeting ${round}`,
    );
  await expect.poll(host.handles).toBeLessThanOrEqual(handles);
  report('Bad greetings', { connections: rounds, ...(await finish()) });
});
